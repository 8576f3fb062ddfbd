import { FwError } from "@fireworks/core";
import type { z } from "zod";

const FAULTS_SHOWN = 3;

/** Refuses bad input with the path and the fault of each bad field. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, FAULTS_SHOWN).map((issue) => {
    const fault = issue.code === "invalid_key" ? issue.issues[0]?.message : issue.message;
    return issue.path.length > 0 ? `${issue.path.join(".")}: ${fault}` : fault;
  });
  throw new FwError("BAD_REQUEST", `${what} is not valid: ${faults.join("; ")}`);
}

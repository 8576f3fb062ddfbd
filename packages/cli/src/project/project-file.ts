import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { Command, CommanderError } from "@commander-js/extra-typings";
import { FwError, HIGHEST_LIMITS, parseExactJson } from "@fireworks/core";
import { z } from "zod";
import { joinParameterPairs } from "../flag-values.ts";
import { readTextFile } from "../source/user-files.ts";
import type { FunctionPlan } from "./deploy.ts";
import { type FunctionFlags, withFunctionFlags } from "./function-flags.ts";

export const PROJECT_FILE = "fireworks.json";

const ProjectFile = z.strictObject({
  functions: z.record(z.string(), z.looseObject({ path: z.string() })),
  sequences: z
    .record(
      z.string(),
      z.union([
        z.array(z.string()).transform((steps) => ({ steps, cron: undefined })),
        z.strictObject({ steps: z.array(z.string()), cron: z.string().optional() }),
      ]),
    )
    .default({}),
});

export interface Project {
  functions: FunctionPlan[];
  sequences: { name: string; steps: string[]; cron?: string | undefined }[];
}

/** The project file that a command's argument means, if it means one. */
export function projectFileFor(path: string | undefined): string | undefined {
  if (path === undefined && !existsSync(PROJECT_FILE)) {
    throw new FwError("BAD_REQUEST", `There is no ${PROJECT_FILE} here.`, {
      remedy: "Name a file, a folder or a zip, or start a project with `fw init`.",
    });
  }
  if (path === undefined) return PROJECT_FILE;
  return basename(path).toLowerCase() === PROJECT_FILE ? path : undefined;
}

export function readProject(file: string): Project {
  const parsed = ProjectFile.safeParse(
    parseExactJson(readTextFile(file, HIGHEST_LIMITS.payloadBytes), file, HIGHEST_LIMITS.jsonDepth),
  );
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
    throw mistake(file, path.join("."), message);
  }
  const near = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const functions = Object.entries(parsed.data.functions).map(([name, { path, ...fields }]) => {
    try {
      return {
        path: near(path),
        flags: parseFlags([`--name=${name}`, ...Object.entries(fields).flatMap((field) => wordsFor(field, near))]),
      };
    } catch (error) {
      throw error instanceof CommanderError
        ? mistake(file, `functions.${name}`, error.message.replace(/^error: /, ""))
        : error;
    }
  });
  return {
    functions,
    sequences: Object.entries(parsed.data.sequences).map(([name, sequence]) => ({ name, ...sequence })),
  };
}

const mistake = (file: string, place: string, fault: string): FwError =>
  new FwError("BAD_REQUEST", `${file}: ${place || "the whole"}: ${fault}`, {
    remedy: "docs/projects.md describes this file.",
  });

/** A field is the flag of its name, so it is checked just as that is. */
function wordsFor([field, value]: [string, unknown], near: (path: string) => string): string[] {
  const flag = field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const text = (item: unknown): string => (typeof item === "string" ? item : JSON.stringify(item));
  const isOnByDefault = flag === "jit" || flag === "warmup";
  if (typeof value === "boolean") return value === isOnByDefault ? [] : [value ? `--${flag}` : `--no-${flag}`];
  const isTable = typeof value === "object" && value !== null && !Array.isArray(value);
  if (flag === "param" && isTable)
    return Object.entries(value).flatMap(([key, item]) => ["--param", key, JSON.stringify(item)]);
  if (flag === "env" && isTable) return Object.entries(value).map(([key, item]) => `--env=${key}=${text(item)}`);
  return (Array.isArray(value) ? value : [value]).map((item) => {
    if (flag === "warmup")
      return `--warmup=${typeof item === "string" && item.startsWith("@") ? `@${near(item.slice(1))}` : JSON.stringify(item)}`;
    return `--${flag}=${flag === "env-file" ? near(text(item)) : text(item)}`;
  });
}

function parseFlags(words: string[]): FunctionFlags {
  const command = new Command()
    .argument("[path]")
    .exitOverride()
    .helpOption(false)
    .configureOutput({ outputError: () => {} });
  return withFunctionFlags(command).parse(joinParameterPairs(words), { from: "user" }).opts();
}

/** A project's functions take their flags from its file. */
export function refuseFlags(
  command: {
    options: readonly { attributeName(): string; long?: string }[];
    getOptionValueSource(name: string): string | undefined;
  },
  allowed: string[] = [],
): void {
  const given = command.options.find(
    (option) =>
      command.getOptionValueSource(option.attributeName()) === "cli" && !allowed.includes(option.attributeName()),
  );
  if (given)
    throw new FwError("BAD_REQUEST", `${given.long} does not apply to a project.`, {
      remedy: `Put it in ${PROJECT_FILE}, or name one function's path.`,
    });
}

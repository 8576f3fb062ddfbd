import { FwError } from "@fireworks/core";
import type { Machine } from "../machine.ts";

/** Waits for a step that runs no user code, whose failure is the platform's fault and needs the machine's output. */
export async function expectOfPlatform(
  { agent, logs }: Pick<Machine, "agent" | "logs">,
  type: "ready" | "done" | "resumed",
  ms: number,
): Promise<void> {
  try {
    await agent.expect(type, ms);
  } catch (thrown) {
    const error = FwError.from(thrown);
    if (error.code !== "FUNCTION_EXITED") throw error;
    throw new FwError("GUEST_LOST", `The guest's agent failed. ${error.message}${logs.takeTail()}`);
  }
}

import { mkdirSync } from "node:fs";
import { FwError } from "@fireworks/core";

export function createHome(home: string): void {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new FwError("BAD_SETTING", `Cannot use ${home} as FW_HOME: ${(cause as Error).message}`, { cause });
  }
}

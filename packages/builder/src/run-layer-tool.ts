import { join } from "node:path";
import { FwError } from "@fireworks/core";
import { run } from "@fireworks/native";

const TOOL = join(import.meta.dirname, "layer-tool.ts");
const TOOL_MS = 600_000;

export async function runLayerTool(args: string[], signal: AbortSignal): Promise<void> {
  const failure = await run(process.execPath, [TOOL, ...args], { timeoutMs: TOOL_MS, signal });
  if (!failure) return;
  const { isTooLarge, message }: { isTooLarge: boolean; message: string } = JSON.parse(failure);
  if (isTooLarge) throw new FwError("TOO_LARGE", message);
  const error = FwError.from(new Error(message));
  throw error.code === "DISK_FULL" ? error : new FwError("BAD_ARCHIVE", `A layer cannot be unpacked: ${message}`);
}

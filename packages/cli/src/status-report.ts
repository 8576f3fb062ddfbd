import type { Connection, PlatformStatus } from "./connect.ts";
import { logFileIn } from "./daemon/daemon-file.ts";
import { formatTable } from "./format.ts";
import type { Output } from "./output.ts";

function isolationWarnings({ vmm, accel }: PlatformStatus): string[] {
  if (vmm === "process")
    return ["The process sandbox isolates nothing: functions run on the host. Run only your own code."];
  if (accel === "emulated")
    return ["Guests are emulated, which is slow and is no security boundary. Run only code that you trust."];
  return [];
}

export function printStatus(output: Output, { api: { url, key }, status }: Connection): void {
  const { version, pid, vmm, accel, egress, functions, clones, queued, memoryMb, home } = status;
  const warnings = isolationWarnings(status);
  const table = formatTable([
    ["", "url", url],
    ["", "key", key],
    ["", "sandbox", accel === "none" ? vmm : `${vmm} (${accel})`],
    ["", "egress", egress],
    ["", "functions", String(functions)],
    ["", "clones", `${clones.busy} busy, ${clones.warm} warm, ${clones.spare} spare; ${queued} calls queued`],
    ["", "memory", `${memoryMb.used} of ${memoryMb.budget} MB`],
    ["", "log", logFileIn(home)],
  ]);
  const text = [`Fireworks ${version} is running (pid ${pid})`, table, ...warnings].join("\n");
  output.result({ running: true, url, key, ...status, warnings }, text);
}

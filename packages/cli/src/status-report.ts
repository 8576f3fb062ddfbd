import { logFileIn } from "@fireworks/core";
import type { Connection, PlatformStatus } from "./connector.ts";
import { formatTable } from "./format.ts";
import type { Output } from "./output.ts";

function isolationWarnings({ vmm, accel }: PlatformStatus): string[] {
  if (vmm === "process") {
    return ["The process sandbox isolates nothing: functions run on the host. Run only your own code."];
  }
  if (accel === "emulated") {
    return ["Guests are emulated, which is slow and is no security boundary. Run only code that you trust."];
  }
  return [];
}

function sandboxOf({ vmm = "process", accel }: Pick<PlatformStatus, "vmm" | "accel">): string {
  if (accel === undefined) return "none: there is no invoker";
  return accel === "none" ? vmm : `${vmm} (${accel})`;
}

const clonesOf = ({ clones, queued }: Pick<PlatformStatus, "clones" | "queued">): string =>
  `${clones.busy} busy, ${clones.warm} warm, ${clones.spare} spare; ${queued} calls queued`;

function clusterLines({ controllers, invokers }: PlatformStatus): string[] {
  const rows = invokers.map((invoker) => {
    const { id, state, snapshots, memoryMb } = invoker;
    return [
      "",
      id,
      state,
      sandboxOf(invoker),
      `${snapshots} snapshots`,
      `${memoryMb.used} of ${memoryMb.budget} MB`,
      clonesOf(invoker),
    ];
  });
  return [`Controllers: ${controllers.join(", ")}`, `Invokers: ${invokers.length}`, formatTable(rows)];
}

export function printStatus(output: Output, { api, status }: Connection): void {
  const { key, publicUrl: url = api.url } = api;
  const { version, pid, egress, functions, memoryMb, home } = status;
  const warnings = isolationWarnings(status);
  const table = formatTable([
    ["", "url", url],
    ["", "key", key],
    ["", "sandbox", sandboxOf(status)],
    ["", "bus", status.bus],
    ["", "store", status.store],
    ["", "egress", egress],
    ["", "functions", String(functions)],
    ["", "clones", clonesOf(status)],
    ["", "memory", `${memoryMb.used} of ${memoryMb.budget} MB`],
    ["", "log", logFileIn(home)],
  ]);
  const text = [
    `Fireworks ${version} is running (pid ${pid})`,
    table,
    ...(status.bus === "in-process" ? [] : clusterLines(status)),
    ...warnings,
  ].join("\n");
  output.result({ running: true, url, key, ...status, warnings }, text);
}

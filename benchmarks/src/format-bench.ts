import { CLONES, FACTORED } from "./experiments.ts";
import type { Spread } from "./measure.ts";
import type { BenchReport } from "./run-bench.ts";

const figure = (value: number): string => value.toFixed(value < 100 ? 1 : 0);

export function row(label: string, { median, min, max, samples }: Spread, unit: string): string {
  return `  ${label.padEnd(26)}${figure(median).padStart(7)} ${unit}  (${figure(min)} to ${figure(max)}, n=${samples})`;
}

function verdict(label: string, ratio: number, target: number): string {
  return `  ${label.padEnd(26)}${ratio.toFixed(1).padStart(7)} x   target ${target}: ${ratio >= target ? "met" : "missed"}`;
}

export function formatBench({ vmm, accel, host, startUpMs: start, memory, factorsMs: factors }: BenchReport): string {
  return [
    `${vmm} (${accel}) on ${host}. Medians, with their range.`,
    "",
    "Request to reply, Node.js",
    row("boot and load", start.boot, "ms"),
    row("from a snapshot", start.snapshot, "ms"),
    row("from a spare", start.spare, "ms"),
    row("warm", start.warm, "ms"),
    verdict("boot / snapshot", start.boot.median / start.snapshot.median, 25),
    "",
    "Deploy, Node.js, base cached",
    row("fw deploy", start.deploy, "ms"),
    verdict("boot / deploy", start.boot.median / start.deploy.median, 1),
    "",
    "Memory (PSS), after one call",
    `  ${"a booted VM".padEnd(26)}${figure(memory.bootedMb).padStart(7)} MB`,
    row(`each of ${CLONES} clones`, memory.cloneMb, "MB"),
    verdict("booted / clone", memory.bootedMb / memory.cloneMb.median, 5),
    "",
    `Python, divisors of ${FACTORED}`,
    row("interpreted", factors.interpreted, "ms"),
    row("compiled", factors.compiled, "ms"),
    verdict("interpreted / compiled", factors.interpreted.median / factors.compiled.median, 15),
  ].join("\n");
}

/** The first column is aligned left, and the figures right. */
export function formatTable(rows: string[][]): string {
  const width = (column: number): number => Math.max(...rows.map((cells) => cells[column]?.length ?? 0));
  const align = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column));
  return rows.map((cells) => `  ${cells.map(align).join("  ")}`).join("\n");
}

import type { VNode } from "preact";
import { linkTo } from "../address.ts";
import type { Call } from "../api.ts";
import { dateAndTime, duration } from "../format.ts";
import { type Column, Table } from "./basics.tsx";

export const PHASES = ["queue", "network", "restore", "wake", "run"];

export const totalOf = ({ timing }: Call): number => PHASES.reduce((ms, phase) => ms + (timing[phase] ?? 0), 0);

/** A trigger's firing has no end. */
export const endOf = (call: Call): number => call.end ?? call.start;

export function Outcome({ call: { statusCode, failure, http } }: { call: Call }): VNode {
  const detail = failure?.code ?? http?.status;
  const word = statusCode === 0 ? "succeeded" : "failed";
  return <span class={statusCode === 0 ? "good" : "bad"}>{detail ? `${word} (${detail})` : word}</span>;
}

export function PhaseBar({ call }: { call: Call }): VNode {
  const label = PHASES.map((phase) => `${phase} ${duration(call.timing[phase] ?? 0)}`).join(", ");
  const widthOf = (phase: string): string => `${(100 * (call.timing[phase] ?? 0)) / (totalOf(call) || 1)}%`;
  return (
    <span class="bar" role="img" aria-label={label} title={label}>
      {PHASES.map((phase) => (
        <i key={phase} class={phase} style={{ width: widthOf(phase) }} />
      ))}
    </span>
  );
}

const COLUMNS: Column<Call>[] = [
  {
    title: "Call",
    kind: "name",
    cell: ({ activationId, path, request }) => (
      <>
        <a href={linkTo("calls", activationId)}>{path}</a> <span class="faint">{request}</span>
      </>
    ),
  },
  { title: "Outcome", cell: (call) => <Outcome call={call} /> },
  { title: "Version", cell: ({ version }) => version },
  { title: "Ended", cell: (call) => dateAndTime(endOf(call)) },
  { title: "Start", cell: ({ startKind }) => startKind },
  { title: "Took", kind: "number", cell: (call) => duration(totalOf(call)) },
];

export function CallList({ calls, ifEmpty }: { calls: Call[]; ifEmpty: string }): VNode {
  return <Table columns={COLUMNS} rows={calls} keyOf={({ activationId }) => activationId} ifEmpty={ifEmpty} />;
}

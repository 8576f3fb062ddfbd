import { Acceleration, type HostState, type PoolState } from "@fireworks/core";
import type { Roster } from "./roster.ts";

export type InvokerView = ReturnType<typeof invokerView>;
export type ClonesView = ReturnType<typeof clonesView>;
export type ClusterView = ReturnType<typeof clusterView>;

const sum = <Item>(items: Item[], of: (item: Item) => number): number =>
  items.reduce((total, item) => total + of(item), 0);

function countClones(pools: PoolState[]): Record<"busy" | "warm" | "spare", number> {
  const idle = (kind: string): number => sum(pools, (pool) => pool.idle.filter((clone) => clone.kind === kind).length);
  return { busy: sum(pools, ({ busy }) => busy), warm: idle("warm"), spare: idle("spare") };
}

/** One version on each invoker. */
export function clonesView(roster: Roster, versionId: string) {
  return roster.invokers.map(({ id, pools, learnt }) => {
    const own = pools.filter((pool) => pool.versionId === versionId);
    return {
      invoker: id,
      hasSnapshot: own.some(({ hasSnapshot }) => hasSnapshot),
      ...countClones(own),
      learnt: learnt?.find((learning) => learning.versionId === versionId),
    };
  });
}

type Report = HostState & { id: string; isDraining: boolean; isSilent: boolean };

function stateOf({ isSilent, isDraining }: Report): string {
  if (isSilent) return "silent";
  return isDraining ? "draining" : "ready";
}

function invokerView(report: Report) {
  const { id, vmm, accel, pools, queued, budgetMb, activeMb, idleMb } = report;
  return {
    id,
    vmm,
    accel,
    queued,
    state: stateOf(report),
    clones: countClones(pools),
    snapshots: pools.filter(({ hasSnapshot }) => hasSnapshot).length,
    memoryMb: {
      used: Math.min(budgetMb, activeMb + idleMb),
      budget: budgetMb,
      resident: 0,
      unshared: 0,
      ...report.residentMb,
    },
  };
}

/** The cluster as its last announcements show it. `vmm` and `accel` are those of the least isolating invoker. */
export function clusterView(roster: Roster) {
  const invokers = roster.invokers.map(invokerView).sort((one, other) => one.id.localeCompare(other.id));
  const weakest = Acceleration.options.flatMap((accel) => invokers.filter((one) => one.accel === accel)).at(-1);
  const clones = (kind: keyof InvokerView["clones"]): number => sum(invokers, (one) => one.clones[kind]);
  const memory = (kind: keyof InvokerView["memoryMb"]): number => sum(invokers, (one) => one.memoryMb[kind]);
  return {
    vmm: weakest?.vmm,
    accel: weakest?.accel,
    clones: { busy: clones("busy"), warm: clones("warm"), spare: clones("spare") },
    queued: sum(invokers, ({ queued }) => queued),
    memoryMb: {
      used: memory("used"),
      budget: memory("budget"),
      resident: memory("resident"),
      unshared: memory("unshared"),
    },
    controllers: roster.controllers,
    invokers,
  };
}

import type { HostState } from "@fireworks/core";
import type { Roster } from "./roster.ts";

export type InvokerView = ReturnType<typeof invokerView>;
export type ClusterView = ReturnType<typeof clusterView>;

const sum = <Item>(items: Item[], of: (item: Item) => number): number =>
  items.reduce((total, item) => total + of(item), 0);

function invokerView(report: HostState & { id: string; isDraining: boolean; isSilent: boolean }) {
  const { id, vmm, accel, pools, queued, budgetMb, activeMb, idleMb } = report;
  const idle = (kind: string): number => sum(pools, (pool) => pool.idle.filter((clone) => clone.kind === kind).length);
  return {
    ...{ id, vmm, accel, queued },
    state: report.isSilent ? "silent" : report.isDraining ? "draining" : "ready",
    clones: { busy: sum(pools, ({ busy }) => busy), warm: idle("warm"), spare: idle("spare") },
    snapshots: pools.filter(({ hasSnapshot }) => hasSnapshot).length,
    memoryMb: { used: Math.min(budgetMb, activeMb + idleMb), budget: budgetMb },
  };
}

/** The cluster as its last announcements show it. `vmm` and `accel` are those of the least isolating invoker. */
export function clusterView(roster: Roster) {
  const invokers = roster.invokers.map(invokerView).sort((one, other) => one.id.localeCompare(other.id));
  const weakest = ["none", "emulated", "kvm"].flatMap((accel) => invokers.filter((one) => one.accel === accel))[0];
  const clones = (kind: keyof InvokerView["clones"]): number => sum(invokers, (one) => one.clones[kind]);
  return {
    vmm: weakest?.vmm,
    accel: weakest?.accel,
    clones: { busy: clones("busy"), warm: clones("warm"), spare: clones("spare") },
    queued: sum(invokers, ({ queued }) => queued),
    memoryMb: {
      used: sum(invokers, ({ memoryMb }) => memoryMb.used),
      budget: sum(invokers, ({ memoryMb }) => memoryMb.budget),
    },
    controllers: roster.controllers,
    invokers,
  };
}

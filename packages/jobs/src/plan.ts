import { randomInt, randomUUID } from "node:crypto";
import { type FunctionVersion, FwError, type InvokerReport, type JobPlan, OPERATOR_NAMESPACE } from "@fireworks/core";

const VXLAN_IDS = 2 ** 24;

type Candidate = Pick<InvokerReport, "id" | "address" | "budgetMb" | "activeMb" | "overheadMb" | "takesTenants">;

/** If no host takes tenants, a tenant's job is planned on any, which refuses it and says why. */
function willingHosts(namespace: string, invokers: Candidate[]): Candidate[] {
  const willing = invokers.filter(({ takesTenants }) => takesTenants || namespace === OPERATOR_NAMESPACE);
  return willing.length > 0 ? willing : invokers;
}

/** Uses as few hosts as it can, since members on one host talk fastest. Refuses a job that does not fit whole. */
export function planJob(
  version: Pick<FunctionVersion, "id" | "namespace" | "size" | "maxClones">,
  size: number,
  ready: Candidate[],
): JobPlan {
  const invokers = willingHosts(version.namespace, ready);
  const fitting = (megabytes: number, { overheadMb }: Candidate): number =>
    Math.max(0, Math.min(Math.floor(megabytes / (version.size.memoryMb + overheadMb)), version.maxClones ?? size));
  const roomOn = (invoker: Candidate): number => fitting(invoker.budgetMb - invoker.activeMb, invoker);
  /** An invoker with no address can hold a job alone, but cannot share one. */
  const most = (room: (invoker: Candidate) => number): number =>
    Math.max(
      ...invokers.map(room),
      invokers.reduce((sum, invoker) => sum + (invoker.address ? room(invoker) : 0), 0),
    );

  const ever = most((invoker) => fitting(invoker.budgetMb, invoker));
  if (invokers.length === 0) throw new FwError("UNAVAILABLE", "No invoker is taking calls.");
  if (ever < size) {
    throw new FwError("TOO_LARGE", `A job of ${size} does not fit: the invokers can hold ${ever} such members.`, {
      remedy: "Lower --size or --memory, raise --max-clones or FW_MEMORY_MB, or add an invoker.",
    });
  }
  if (most(roomOn) < size)
    throw new FwError("OVERLOADED", `A job of ${size} does not fit now: there is room for ${most(roomOn)}.`);

  const roomiest = invokers.toSorted((one, other) => roomOn(other) - roomOn(one));
  const chosen =
    roomOn(roomiest[0] as Candidate) >= size ? roomiest.slice(0, 1) : roomiest.filter(({ address }) => address);
  let left = size;
  const hosts = chosen.flatMap((invoker) => {
    const members = Math.min(left, roomOn(invoker));
    left -= members;
    return members > 0 ? [{ invokerId: invoker.id, address: invoker.address, members }] : [];
  });
  return { id: randomUUID(), versionId: version.id, network: randomInt(1, VXLAN_IDS), hosts };
}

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
  if (invokers.length === 0) throw new FwError("UNAVAILABLE", "No invoker is taking calls.");

  const membersIn = (megabytes: number, { overheadMb }: Candidate): number => {
    const fitting = Math.floor(megabytes / (version.size.memoryMb + overheadMb));
    return Math.max(0, Math.min(fitting, version.maxClones ?? size));
  };
  const roomOn = (invoker: Candidate): number => membersIn(invoker.budgetMb - invoker.activeMb, invoker);

  const largestEver = largestJob(invokers, (invoker) => membersIn(invoker.budgetMb, invoker));
  if (largestEver < size) {
    throw new FwError(
      "TOO_LARGE",
      `A job of ${size} does not fit: the invokers can hold ${largestEver} such members.`,
      {
        remedy: "Lower --size or --memory, raise --max-clones or FW_MEMORY_MB, or add an invoker.",
      },
    );
  }
  const largestNow = largestJob(invokers, roomOn);
  if (largestNow < size) {
    throw new FwError("OVERLOADED", `A job of ${size} does not fit now: there is room for ${largestNow}.`);
  }

  const roomiest = invokers.toSorted((one, other) => roomOn(other) - roomOn(one));
  const fitsOnOne = roomOn(roomiest[0] as Candidate) >= size;
  const chosen = fitsOnOne ? roomiest.slice(0, 1) : roomiest.filter(({ address }) => address);
  const hosts: JobPlan["hosts"] = [];
  let left = size;
  for (const invoker of chosen) {
    const members = Math.min(left, roomOn(invoker));
    if (members > 0) hosts.push({ invokerId: invoker.id, address: invoker.address, members });
    left -= members;
  }
  return { id: randomUUID(), versionId: version.id, network: randomInt(1, VXLAN_IDS), hosts };
}

/** An invoker with no address can hold a job alone, but cannot share one. */
function largestJob(invokers: Candidate[], roomOn: (invoker: Candidate) => number): number {
  const alone = Math.max(...invokers.map(roomOn));
  const shared = invokers.filter(({ address }) => address).reduce((sum, invoker) => sum + roomOn(invoker), 0);
  return Math.max(alone, shared);
}

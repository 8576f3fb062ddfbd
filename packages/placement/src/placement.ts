import type { InvokerReport, PolicyName } from "@fireworks/core";
import { Host, type Need, type PlacementRequest } from "./host.ts";
import { SampleSet } from "./sample-set.ts";
import { firstInStickyOrder } from "./sticky-order.ts";

/** As many as Sophon's authors found to choose as well as looking at all. */
const SAMPLE_SIZE = 10;
/** A debit with this position lasts only until the host's next report, since every report has read past it. */
const NO_POSITION = -1;

export interface Ticket {
  invokerId: string;
  /** Says where the call landed in the invoker's topic; with no position, that it was not sent. */
  sent(position?: number): void;
}

/** One call of the version is to leave the queue of the invoker `from`. */
export interface Move {
  versionId: string;
  from: string;
  to: string;
}

/** For each version, the hosts that have some property. */
class HostsByVersion {
  readonly #sets = new Map<string, SampleSet<Host>>();

  get(versionId: string): SampleSet<Host> | undefined {
    return this.#sets.get(versionId);
  }

  set(versionId: string, host: Host, isMember: boolean): void {
    const hosts = this.#sets.get(versionId);
    if (hosts) {
      hosts.set(host, isMember);
      if (hosts.size === 0) this.#sets.delete(versionId);
    } else if (isMember) {
      const created = new SampleSet<Host>();
      created.set(host, true);
      this.#sets.set(versionId, created);
    }
  }
}

/**
 * Sophon: chooses each call's invoker from the state of every clone. That state is always a little old. A wrong guess
 * costs only time, since an invoker restores or queues as it must, and a call that is stuck in a queue can be moved.
 * Times are the caller's, in milliseconds.
 *
 * A call goes to a host that has an idle clone of its version. Failing that, it goes where a new clone would evict the
 * least, first among the hosts that have the snapshot. Failing that too, it joins the shortest queue. The other
 * policies swap a step for a simpler one: `sr/` finds the idle clone in OpenWhisk's sticky order, `/ma` starts a clone
 * where the most memory is available, and `sticky-random` looks at no clones at all.
 */
export class Placement {
  readonly #policy: PolicyName;
  readonly #random: () => number;
  readonly #byId = new Map<string, Host>();
  readonly #all = new SampleSet<Host>();
  readonly #takingTenants = new SampleSet<Host>();
  readonly #withIdle = new HostsByVersion();
  readonly #withSnapshot = new HostsByVersion();
  #inOrder: Host[] | undefined;

  constructor(policy: PolicyName, random: () => number = Math.random) {
    this.#policy = policy;
    this.#random = random;
  }

  update(report: InvokerReport, now: number): void {
    let host = this.#byId.get(report.id);
    if (!host) {
      host = new Host(report);
      this.#byId.set(host.id, host);
      this.#all.set(host, true);
      this.#inOrder = undefined;
    }
    for (const versionId of host.update(report, now)) this.#index(host, versionId);
    this.#takingTenants.set(host, host.takesTenants);
  }

  has(invokerId: string): boolean {
    return this.#byId.has(invokerId);
  }

  remove(invokerId: string): void {
    const host = this.#byId.get(invokerId);
    if (!host) return;
    this.#byId.delete(invokerId);
    this.#all.set(host, false);
    this.#takingTenants.set(host, false);
    this.#inOrder = undefined;
    for (const versionId of host.versions) {
      for (const index of [this.#withIdle, this.#withSnapshot]) index.set(versionId, host, false);
    }
  }

  /** Undefined if there is no invoker. */
  place(request: PlacementRequest, now: number): Ticket | undefined {
    const host =
      this.#policy === "sticky-random"
        ? this.#stickyRandomHost(request)
        : (this.#warmHost(request) ?? this.#coldHost(request, now));
    if (!host) return undefined;
    const debit = host.debit(request);
    this.#index(host, request.versionId);
    return {
      invokerId: host.id,
      sent(position = NO_POSITION) {
        debit.position = position;
      },
    };
  }

  /** Finds other invokers for the report's stuck calls, for as many as could start there at once. */
  planMoves({ id: from, pools, overheadMb }: InvokerReport, now: number): Move[] {
    const moves: Move[] = [];
    for (const { versionId, costMb, stuck } of pools) {
      const need = { versionId, memoryMb: costMb - overheadMb };
      for (let planned = 0; planned < stuck; planned++) {
        const host = this.#hostForMove(need, from, now);
        if (!host) break;
        // The invoker sends the call, so its position is never known here.
        host.debit(need).position = NO_POSITION;
        this.#index(host, versionId);
        moves.push({ versionId, from, to: host.id });
      }
    }
    return moves;
  }

  /** Only a host with the snapshot will do: a build could take longer than the wait, and the version may be retired. */
  #hostForMove(need: Need, from: string, now: number): Host | undefined {
    const othersIn = (index: HostsByVersion): Host[] => {
      const sample = index.get(need.versionId)?.sample(SAMPLE_SIZE, this.#random) ?? [];
      return sample.filter(({ id }) => id !== from);
    };
    return mostAvailable(othersIn(this.#withIdle)) ?? this.#bestToStartOn(othersIn(this.#withSnapshot), need, now);
  }

  /** If no host takes tenants, a tenant's call goes to any, which refuses it and says why. */
  #candidates({ isForTenant }: PlacementRequest): SampleSet<Host> {
    return isForTenant && this.#takingTenants.size > 0 ? this.#takingTenants : this.#all;
  }

  #stickyRandomHost(request: PlacementRequest): Host | undefined {
    const candidates = this.#candidates(request);
    const withRoom = this.#sticky(request, (host) => candidates.has(host) && host.hasRoomFor(request));
    return withRoom ?? candidates.sample(1, this.#random)[0];
  }

  #warmHost(request: PlacementRequest): Host | undefined {
    const hosts = this.#withIdle.get(request.versionId);
    if (!hosts) return undefined;
    if (this.#policy.startsWith("sr/")) return this.#sticky(request, (host) => hosts.has(host));
    return mostAvailable(hosts.sample(SAMPLE_SIZE, this.#random));
  }

  #coldHost(request: PlacementRequest, now: number): Host | undefined {
    const withSnapshot = this.#withSnapshot.get(request.versionId)?.sample(SAMPLE_SIZE, this.#random) ?? [];
    const chosen = this.#bestToStartOn(withSnapshot, request, now);
    if (chosen) return chosen;
    const any = this.#candidates(request).sample(SAMPLE_SIZE, this.#random);
    const withRoom = this.#bestToStartOn(any, request, now);
    if (withRoom) return withRoom;
    const largeEnough = any.filter((host) => host.isLargeEnoughFor(request));
    return shortestQueue(withSnapshot, request) ?? shortestQueue(largeEnough, request) ?? any[0];
  }

  #bestToStartOn(sample: Host[], need: Need, now: number): Host | undefined {
    const hosts = sample.filter((host) => host.canStart(need));
    if (this.#policy.endsWith("/ma")) return mostAvailable(hosts);
    const costs = hosts.map((host) => host.evictionCost(need, now));
    const least = Math.min(...costs);
    return mostAvailable(hosts.filter((_, index) => costs[index] === least));
  }

  #sticky({ key }: PlacementRequest, accepts: (host: Host) => boolean): Host | undefined {
    this.#inOrder ??= [...this.#byId.values()].sort((one, other) => (one.id < other.id ? -1 : 1));
    return firstInStickyOrder(this.#inOrder, key, accepts);
  }

  #index(host: Host, versionId: string): void {
    this.#withIdle.set(versionId, host, host.hasIdle(versionId));
    this.#withSnapshot.set(versionId, host, host.hasSnapshot(versionId));
  }
}

/**
 * For a call that must wait wherever it goes. Behind `--max-clones` it waits for calls of its own version, however much
 * memory is free, so those count first. Calls that wait for memory show in what is available.
 */
function shortestQueue(hosts: Host[], { versionId }: PlacementRequest): Host | undefined {
  const fewest = Math.min(...hosts.map((host) => host.callsAhead(versionId)));
  return mostAvailable(hosts.filter((host) => host.callsAhead(versionId) === fewest));
}

function mostAvailable(hosts: Host[]): Host | undefined {
  let best = hosts[0];
  for (const host of hosts) if (best && host.availableMb > best.availableMb) best = host;
  return best;
}

import type { InvokerReport, PolicyName } from "@fireworks/core";
import { type Demand, Host } from "./host.ts";
import { SampleSet } from "./sample-set.ts";
import { firstInStickyOrder } from "./sticky-order.ts";

/** As many as Sophon's authors found to choose as well as looking at all. */
const SAMPLE_SIZE = 10;

export interface Ticket {
  invokerId: string;
  /** Says where the call landed in the invoker's topic; with no position, that it was not sent. */
  sent(position?: number): void;
}

/** For each version, the hosts that have some property. */
class Index {
  readonly #sets = new Map<string, SampleSet<Host>>();

  get(versionId: string): SampleSet<Host> | undefined {
    return this.#sets.get(versionId);
  }

  set(versionId: string, host: Host, isMember: boolean): void {
    const hosts = this.#sets.get(versionId);
    if (!hosts && !isMember) return;
    const changed = hosts ?? new SampleSet<Host>();
    changed.set(host, isMember);
    if (changed.size === 0) this.#sets.delete(versionId);
    else if (!hosts) this.#sets.set(versionId, changed);
  }
}

/**
 * Sophon: chooses each call's invoker from the state of every clone. That state is always a little old. A wrong guess
 * costs only time, since an invoker restores or queues as it must. Times are the caller's, in milliseconds.
 */
export class Placement {
  readonly #policy: PolicyName;
  readonly #random: () => number;
  readonly #byId = new Map<string, Host>();
  readonly #all = new SampleSet<Host>();
  readonly #withIdle = new Index();
  readonly #withSnapshot = new Index();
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
  }

  has(invokerId: string): boolean {
    return this.#byId.has(invokerId);
  }

  remove(invokerId: string): void {
    const host = this.#byId.get(invokerId);
    if (!host) return;
    this.#byId.delete(invokerId);
    this.#all.set(host, false);
    this.#inOrder = undefined;
    for (const versionId of host.versions) {
      for (const index of [this.#withIdle, this.#withSnapshot]) index.set(versionId, host, false);
    }
  }

  /** Undefined if there is no invoker. */
  place(demand: Demand, now: number): Ticket | undefined {
    const host =
      this.#policy === "sticky-random"
        ? (this.#sticky(demand, (one) => one.hasRoomFor(demand)) ?? this.#all.sample(1, this.#random)[0])
        : (this.#warmHost(demand) ?? this.#coldHost(demand, now));
    if (!host) return undefined;
    const debit = host.debit(demand);
    this.#index(host, demand.versionId);
    return {
      invokerId: host.id,
      sent(position = -1) {
        debit.position = position;
      },
    };
  }

  #warmHost(demand: Demand): Host | undefined {
    const hosts = this.#withIdle.get(demand.versionId);
    if (!hosts) return undefined;
    if (this.#policy.startsWith("sr/")) return this.#sticky(demand, (host) => hosts.has(host));
    return mostAvailable(hosts.sample(SAMPLE_SIZE, this.#random));
  }

  #coldHost(demand: Demand, now: number): Host | undefined {
    const withSnapshot = this.#withSnapshot.get(demand.versionId)?.sample(SAMPLE_SIZE, this.#random) ?? [];
    const choose = (sample: Host[]): Host | undefined => {
      const hosts = sample.filter((host) => host.canStart(demand));
      if (this.#policy.endsWith("/ma")) return mostAvailable(hosts);
      const costs = hosts.map((host) => host.evictionCost(demand, now));
      const least = Math.min(...costs);
      return mostAvailable(hosts.filter((_, index) => costs[index] === least));
    };
    const chosen = choose(withSnapshot);
    if (chosen) return chosen;
    const any = this.#all.sample(SAMPLE_SIZE, this.#random);
    return (
      choose(any) ??
      shortestQueue(withSnapshot, demand) ??
      shortestQueue(
        any.filter((host) => host.isLargeEnoughFor(demand)),
        demand,
      ) ??
      any[0]
    );
  }

  #sticky({ key }: Demand, accepts: (host: Host) => boolean): Host | undefined {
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
function shortestQueue(hosts: Host[], { versionId }: Demand): Host | undefined {
  const fewest = Math.min(...hosts.map((host) => host.callsAhead(versionId)));
  return mostAvailable(hosts.filter((host) => host.callsAhead(versionId) === fewest));
}

function mostAvailable(hosts: Host[]): Host | undefined {
  let best = hosts[0];
  for (const host of hosts) if (best && host.availableMb > best.availableMb) best = host;
  return best;
}

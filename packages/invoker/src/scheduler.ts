import { FwError, LIMITS } from "@fireworks/core";
import type { Logger } from "pino";
import { type Arrival, describeHost, type SchedulerState } from "./host-state.ts";
import { Overdrafts } from "./overdrafts.ts";
import type { Member, Pool, Waiter } from "./pool.ts";
import { Shares } from "./shares.ts";
import type { Secrets } from "./supply.ts";

/** How long a clone is kept for a call that was expected. */
const EXPECTED_MS = 60_000;
/** Most first calls are over by then. */
const REFILL_PAUSE_MS = 60;
const TRIM_EVERY_MS = 1000;

export interface SchedulerOptions {
  budgetMb: number;
  /** What a clone takes beyond its guest's memory. */
  overheadMb: number;
  idleMs: number;
  /** More restores at once than this only slow each other down. Builds are counted apart. */
  parallelStarts: number;
  log: Logger;
  /** Called when a clone has started or stopped. */
  onChange?(): void;
}

export interface WaitingCall {
  depth: number;
  /** The part of its patience that it has used up on other invokers. */
  waitedMs?: number | undefined;
}

/** Gives calls their clones: an idle one, or whichever is first to start or come free, within the memory budget. */
export class Scheduler implements AsyncDisposable {
  readonly #options: SchedulerOptions;
  readonly #known = new Set<Pool>();
  /** Those that are not dormant, so that a call's cost does not grow with the number of functions. */
  readonly #pools = new Set<Pool>();
  readonly #trimming = setInterval(() => this.#trimSpares(), TRIM_EVERY_MS).unref();
  readonly #busy = new Set<Member>();
  readonly #arriving = new Set<Arrival>();
  readonly #transitions = new Set<Promise<void>>();
  readonly #starts = { restores: 0, builds: 0 };
  readonly #whenEmpty = new Map<Pool, PromiseWithResolvers<void>>();
  readonly #overdrafts = new Overdrafts();
  #usedMb = 0;
  /** The part of `usedMb` that stopping clones are about to give back. */
  #freeingMb = 0;
  #queued = 0;
  #arrivals = 0;
  #isClosed = false;

  constructor(options: SchedulerOptions) {
    this.#options = options;
  }

  get pids(): number[] {
    return [...this.#busy, ...[...this.#pools].flatMap(({ idle }) => idle)].map(({ clone }) => clone.pid);
  }

  /** Counts a call in `state` until the result is disposed, which must be in the same turn as the call's `acquire`. */
  noteArrival(versionId: string, memoryMb: number): Disposable {
    const arrival = { versionId, memoryMb };
    this.#arriving.add(arrival);
    return { [Symbol.dispose]: () => this.#arriving.delete(arrival) };
  }

  /** The caller gives the clone back with `release`. `call` is absent for a build. */
  async acquire(pool: Pool, secrets: Secrets, patienceMs: number, call?: WaitingCall): Promise<Member> {
    this.#admit(pool);
    clearTimeout(pool.expected.shift());
    this.#useSecrets(pool, secrets);
    const waiter: Waiter = {
      ...Promise.withResolvers<Member>(),
      arrival: this.#arrivals++,
      depth: call?.depth ?? 0,
      since: performance.now(),
      isMovable: call !== undefined,
    };
    const leftMs = Math.max(0, patienceMs - (call?.waitedMs ?? 0));
    this.#overdrafts.noteWaiting(waiter, pool);
    pool.waiters.push(waiter);
    this.#queued++;
    const timer = setTimeout(() => {
      pool.waiters.splice(pool.waiters.indexOf(waiter), 1);
      waiter.reject(new FwError("OVERLOADED", `No clone came free in ${patienceMs / 1000} s.`));
    }, leftMs);
    try {
      this.#dispatch();
      return await waiter.promise;
    } catch (error) {
      this.#overdrafts.repay(waiter);
      this.#dispatch();
      throw error;
    } finally {
      this.#overdrafts.noteServed(waiter);
      clearTimeout(timer);
      this.#queued--;
    }
  }

  /** Takes the version's longest stuck call out of its queue, if there is one. Its `acquire` rejects with `reason`. */
  withdrawStuck(versionId: string, reason: Error): void {
    const pool = [...this.#pools].find(({ supply }) => supply.version.id === versionId);
    const waiter = pool?.stuckWaiters(performance.now())[0];
    if (!pool || !waiter) return;
    pool.waiters.splice(pool.waiters.indexOf(waiter), 1);
    waiter.reject(reason);
  }

  /** `unused`: no call ran in it. `used`: one ran, and left it fit for another. `broken`: anything else. */
  release(member: Member, state: "unused" | "used" | "broken"): void {
    if (!this.#busy.delete(member)) return;
    const { pool } = member;
    pool.busy--;
    pool.wantsSpares = true;
    if (state === "used") member.kind = "warm";
    else if (member.kind === "snapshot") member.kind = "spare";
    const wasOverdrawn = member.holder !== undefined && this.#overdrafts.repay(member.holder);
    const isPastLimits =
      this.#usedMb - this.#freeingMb > this.#options.budgetMb ||
      pool.size > (pool.supply.version.maxClones ?? pool.size);
    const isSpent = state === "broken" || (state === "used" && pool.supply.version.fresh);
    if (isSpent || (wasOverdrawn && isPastLimits) || this.#mustMakeWay(pool)) this.#stop(member);
    else this.#rest(member);
    this.#dispatch();
  }

  get parallelStarts(): number {
    return this.#options.parallelStarts;
  }

  /** Sets memory aside for clones that no pool will hold, evicting idle ones for it, or refuses. */
  reserve(pool: Pool, clones: number): Disposable {
    const neededMb = clones * this.#costMb(pool);
    const { budgetMb, activeMb } = this.state(pool);
    const freeMb = budgetMb - activeMb + this.#freeingMb;
    if (this.#isClosed) throw stopping();
    if (neededMb > freeMb)
      throw new FwError(
        "OVERLOADED",
        `The job needs ${neededMb} MB of a host that has ${Math.max(0, freeMb)} MB free.`,
      );
    this.#usedMb += neededMb;
    this.#evictFor(0);
    this.#options.onChange?.();
    const release = (): void => {
      this.#usedMb -= neededMb;
      this.#dispatch();
    };
    return { [Symbol.dispose]: release };
  }

  /** Has a clone ready for a call that is about to come, if memory is free. */
  expect(pool: Pool, secrets: Secrets): void {
    if (this.#isClosed || pool.count("warm") > 0) return;
    this.#activate(pool);
    this.#useSecrets(pool, secrets);
    pool.expected.push(setTimeout(() => pool.expected.shift(), EXPECTED_MS).unref());
    pool.wantsSpares = true;
    this.#dispatch();
  }

  /** Resolves when the pool's calls have finished and its clones have gone. */
  retire(pool: Pool): Promise<void> {
    const emptied = this.#whenEmpty.get(pool) ?? Promise.withResolvers<void>();
    this.#whenEmpty.set(pool, emptied);
    pool.isRetired = true;
    for (const member of [...pool.idle]) this.#stop(member);
    this.#dispatch();
    return emptied.promise;
  }

  /** Given a clone that a call is about to give back fit for another, describes only its pool, and as it will then be. */
  state(only?: Pool, returning?: Member): SchedulerState {
    const { budgetMb, overheadMb } = this.#options;
    const holdings = {
      budgetMb,
      overheadMb,
      usedMb: this.#usedMb,
      queued: this.#queued,
      active: this.#pools,
      arriving: this.#arriving,
    };
    return describeHost(holdings, only ? [only] : this.#known, returning);
  }

  /** Replaces the pool's idle clones, and any that is in use once its call has ended. */
  renew(pool: Pool): void {
    pool.secrets = { ...pool.secrets };
    for (const member of [...pool.idle]) this.#stop(member);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#trimming);
    for (const pool of this.#pools) {
      for (const waiter of pool.waiters.splice(0)) waiter.reject(stopping());
      for (const member of [...pool.idle]) this.#stop(member);
    }
    for (const member of this.#busy) this.#stop(member);
    this.#busy.clear();
    while (this.#transitions.size > 0) await Promise.all(this.#transitions);
  }

  #admit(pool: Pool): void {
    const { budgetMb } = this.#options;
    if (this.#isClosed) throw stopping();
    if (this.#costMb(pool) > budgetMb) {
      throw new FwError(
        "TOO_LARGE",
        `A clone needs ${this.#costMb(pool)} MB, and the memory budget is ${budgetMb} MB.`,
        {
          remedy: "Lower --memory, or raise FW_MEMORY_MB.",
        },
      );
    }
    if (
      this.#queued >= LIMITS.queueLength &&
      pool.idle.length === 0 &&
      this.#queuedIn(pool.namespace) >= LIMITS.queueLength
    ) {
      throw new FwError("OVERLOADED", `${LIMITS.queueLength} calls are already waiting.`);
    }
    this.#activate(pool);
  }

  #queuedIn(namespace: string): number {
    let queued = 0;
    for (const pool of this.#pools) if (pool.namespace === namespace) queued += pool.waiters.length;
    return queued;
  }

  #activate(pool: Pool): void {
    this.#known.add(pool);
    this.#pools.add(pool);
  }

  #trimSpares(): void {
    for (const pool of this.#pools) for (const member of pool.surplusSpares) this.#stop(member);
  }

  #useSecrets(pool: Pool, secrets: Secrets): void {
    if (JSON.stringify(secrets) === JSON.stringify(pool.secrets)) return;
    pool.secrets = secrets;
    this.renew(pool);
  }

  #costMb(pool: Pool): number {
    return pool.memoryMb + this.#options.overheadMb;
  }

  #dispatch(): void {
    for (const pool of this.#pools) {
      for (let member = pool.nextIdle(); member && pool.waiters.length > 0; member = pool.nextIdle()) {
        this.#wake(member);
        this.#busy.add(member);
        pool.busy++;
        member.holder = pool.waiters.shift();
        member.holder?.resolve(member);
        if (member.kind !== "warm") this.#noteStart(pool);
      }
      if (pool.isDormant) this.#pools.delete(pool);
    }
    for (const [pool, emptied] of this.#whenEmpty) {
      if (pool.size > 0 || pool.waiters.length > 0) continue;
      this.#known.delete(pool);
      this.#whenEmpty.delete(pool);
      emptied.resolve();
    }
    if (this.#isClosed) return;
    const hasMemory = this.#startForWaiters();
    if (hasMemory) this.#startSpares();
    const isFull = !hasMemory && this.#freeingMb === 0;
    for (const pool of this.#overdrafts.grant((one) => isFull || one.isAtLimit)) this.#start(pool);
  }

  #noteStart(pool: Pool): void {
    pool.demand.noteStart(performance.now());
    pool.refillTimer ??= setTimeout(() => {
      pool.refillTimer = undefined;
      this.#dispatch();
    }, REFILL_PAUSE_MS).unref();
  }

  #neediest(): { pool: Pool; shares: Shares } | undefined {
    const wanting = [...this.#pools].filter((pool) => pool.unserved && this.#mayStart(pool));
    if (wanting.length === 0) return undefined;
    const shares = new Shares(this.#pools);
    return { pool: shares.neediest(wanting) as Pool, shares };
  }

  /** On a full host, a pool whose calls keep coming would otherwise keep its clones for ever. */
  #mustMakeWay(holder: Pool): boolean {
    const starved = holder.waiters.length > 0 ? this.#neediest() : undefined;
    if (!starved || this.#fits(starved.pool, this.#freeingMb)) return false;
    return starved.shares.mustYield(holder, starved.pool);
  }

  /** Serves the neediest first. Returns false if memory ran out, so that nothing smaller slips ahead. */
  #startForWaiters(): boolean {
    for (;;) {
      const { pool } = this.#neediest() ?? {};
      if (!pool) return true;
      if (!this.#fits(pool)) {
        this.#evictFor(this.#costMb(pool));
        return false;
      }
      this.#start(pool);
    }
  }

  /** One at a time, so that spares never crowd out a call. */
  #startSpares(): void {
    if (this.#starts.restores > 0) return;
    const isDue = (one: Pool): boolean => one.lacksSpares && (!one.refillTimer || one.expected.length > 0);
    const pool = [...this.#pools].find((one) => isDue(one) && this.#mayStart(one) && this.#fits(one));
    if (pool && (pool.supply.report || this.#starts.builds === 0)) this.#start(pool);
  }

  #mayStart(pool: Pool): boolean {
    return pool.canGrow && this.#starts[pool.supply.report ? "restores" : "builds"] < this.#options.parallelStarts;
  }

  #fits(pool: Pool, freedMb = 0): boolean {
    return this.#usedMb - freedMb + this.#costMb(pool) <= this.#options.budgetMb;
  }

  #evictFor(neededMb: number): void {
    const idle = [...this.#pools].flatMap((other) => other.idle).sort((one, other) => one.idleSince - other.idleSince);
    for (const member of idle) {
      if (this.#usedMb - this.#freeingMb + neededMb <= this.#options.budgetMb) return;
      this.#stop(member);
    }
  }

  #start(pool: Pool): void {
    const { secrets, supply } = pool;
    const category = supply.report ? "restores" : "builds";
    this.#usedMb += this.#costMb(pool);
    this.#starts[category]++;
    pool.size++;
    pool.starting++;
    const started = supply.makeClone(secrets).finally(() => {
      this.#starts[category]--;
    });
    this.#track(
      started.then(
        (clone) => {
          pool.starting--;
          const member: Member = {
            pool,
            clone,
            secrets,
            kind: pool.waiters.length > 0 ? "snapshot" : "spare",
            idleSince: 0,
          };
          clone.agent.ended.then(() => this.#dropDead(member));
          this.#rest(member);
        },
        (error) => {
          pool.starting--;
          this.#forget(pool);
          this.#failStart(pool, FwError.from(error));
        },
      ),
    );
  }

  /** A failed build would fail the same way for every waiter. A failed restore costs one of them. */
  #failStart(pool: Pool, error: FwError): void {
    pool.wantsSpares = false;
    const failed = pool.waiters.splice(0, pool.supply.report ? 1 : pool.waiters.length);
    for (const waiter of failed) waiter.reject(error);
    if (failed.length === 0 && !this.#isClosed) {
      this.#options.log.warn({ err: error }, `a spare of ${pool.supply.version.name} did not start`);
    }
  }

  /** Keeps the clone for the next call, if anything may still want it. */
  #rest(member: Member): void {
    const { pool, clone, kind } = member;
    const isUsable = !this.#isClosed && clone.agent.isAlive && member.secrets === pool.secrets;
    const isWanted =
      pool.waiters.length > 0 || (!pool.isRetired && (kind === "warm" || pool.count("spare") < pool.sparesWanted));
    if (!isUsable || !isWanted) {
      this.#stop(member);
      return;
    }
    member.idleSince = performance.now();
    pool.idle.push(member);
    if (kind === "warm") member.idleTimer = setTimeout(() => this.#stop(member), this.#options.idleMs);
    else if (pool.waiters.length === 0 && !member.rehearsed) {
      member.rehearsed = pool.supply.rehearse(clone, member.secrets, () => pool.idle.includes(member));
      member.rehearsed.catch(() => this.#dropDead(member));
    }
  }

  #dropDead(member: Member): void {
    if (!member.pool.idle.includes(member)) return;
    // Whatever ended a spare would end its replacement too.
    if (member.kind === "spare") member.pool.wantsSpares = false;
    this.#stop(member);
  }

  #wake(member: Member): void {
    clearTimeout(member.idleTimer);
    const index = member.pool.idle.indexOf(member);
    if (index >= 0) member.pool.idle.splice(index, 1);
  }

  #stop(member: Member): void {
    const { pool, clone } = member;
    this.#wake(member);
    this.#freeingMb += this.#costMb(pool);
    this.#track(
      Promise.resolve(clone[Symbol.asyncDispose]())
        .catch((error) => this.#options.log.error({ err: error }, "a clone did not release all that it held"))
        .then(() => {
          this.#freeingMb -= this.#costMb(pool);
          this.#forget(pool);
        }),
    );
  }

  #forget(pool: Pool): void {
    pool.size--;
    this.#usedMb -= this.#costMb(pool);
  }

  #track(transition: Promise<void>): void {
    const tracked = transition.then(() => {
      this.#transitions.delete(tracked);
      this.#dispatch();
      this.#options.onChange?.();
    });
    this.#transitions.add(tracked);
  }
}

const stopping = (): FwError => new FwError("UNAVAILABLE", "The platform is stopping.");

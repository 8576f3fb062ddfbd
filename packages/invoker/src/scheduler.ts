/**
 * Gives calls their clones, within the host's memory budget. It admits, restores and evicts, and makes no template.
 *
 * A clone goes through these states. It counts against the budget in all of them.
 *
 *     starting -> idle (a spare) -> busy -> idle (warm) -> busy ... -> stopping
 *
 * A call waits in its version's queue, and takes whichever clone is first to be idle: one that was restored for it, or
 * one that another call has given back. No decision is made anywhere but in `#dispatch`, which runs after every
 * change, and does these in order:
 *
 * 1. It gives waiting calls free seats in clones that are in use (seats.ts), and then idle clones.
 * 2. It starts clones for the calls that are left, for the namespace that holds least memory first (shares.ts). When
 *    memory is short it evicts the clones that have idled longest.
 * 3. If nothing waits for memory, it starts a spare.
 * 4. It lets a nested call pass the limits, where the host would otherwise wait for ever (overdrafts.ts).
 * 5. It reports the pools whose calls wait for a template that is not there.
 */
import { setMaxListeners } from "node:events";
import { FwError } from "@fireworks/core";
import type { Clone } from "@fireworks/snapshotter";
import type { Logger } from "pino";
import { type Secrets, SuspectTemplate } from "./clone-source.ts";
import { type Arrival, describeHost, type SchedulerState } from "./host-state.ts";
import { MemoryBudget } from "./memory-budget.ts";
import { Overdrafts } from "./overdrafts.ts";
import { hasLeftovers, type Pool, type PooledClone, type RoomRequest, type Waiter } from "./pool.ts";
import { forgetWaitForSeats, watchWaitForSeats } from "./seat-waits.ts";
import { Seats } from "./seats.ts";
import { Shares } from "./shares.ts";

/** How long a clone is kept for a call that was expected. */
const EXPECTED_MS = 60_000;
/** Most first calls are over by then, so replacing their spare no longer slows them. */
const REFILL_PAUSE_MS = 60;
const TRIM_EVERY_MS = 1000;
const PAUSE_THAT_FORGETS_MS = 1000;

export interface SchedulerOptions {
  budgetMb: number;
  /** What a clone takes beyond its guest's memory. */
  overheadMb: number;
  /** How many of one namespace's calls may wait. */
  queueLength: number;
  idleMs: number;
  /** More restores at once than this only slow each other down. Templates that are being made are counted apart. */
  parallelStarts: number;
  /** How long a call waits for a seat in a clone that is computing, before another clone is started for it. */
  seatPatienceMs: number;
  log: Logger;
  /** Called when a clone has started or stopped. */
  onChange(): void;
  /** The listener must call `withRoom` before it returns, or it is told again. */
  onTemplateMissing(pool: Pool): void;
}

export interface WaitingCall {
  depth?: number;
  /** The part of its patience that it has used up on other invokers. */
  waitedMs?: number | undefined;
}

export class Scheduler implements AsyncDisposable {
  readonly #options: SchedulerOptions;
  readonly #budget: MemoryBudget;
  readonly #overdrafts = new Overdrafts();
  readonly #allPools = new Set<Pool>();
  /** Those that are not dormant, so that a call's cost does not grow with the number of functions. */
  readonly #activePools = new Set<Pool>();
  readonly #retiring = new Map<Pool, PromiseWithResolvers<void>>();
  readonly #busy = new Set<PooledClone>();
  readonly #arriving = new Set<Arrival>();
  /** The starts and stops that are under way. */
  readonly #transitions = new Set<Promise<void>>();
  readonly #starting = { restores: 0, templates: 0 };
  readonly #trimTimer = setInterval(() => this.#trimSpares(), TRIM_EVERY_MS).unref();
  readonly #closing = new AbortController();
  #queued = 0;
  #nextArrival = 0;
  #isClosed = false;

  constructor(options: SchedulerOptions) {
    this.#options = options;
    this.#budget = new MemoryBudget(options.budgetMb, options.overheadMb);
    setMaxListeners(0, this.#closing.signal);
  }

  get pids(): number[] {
    return [...this.#busy, ...this.#allIdle()].map(({ clone }) => clone.pid);
  }

  /** Given a clone that a call is about to give back fit for another, describes only its pool, and as it will then be. */
  state(only?: Pool, returning?: PooledClone): SchedulerState {
    const holdings = {
      budget: this.#budget,
      queued: this.#queued,
      active: this.#activePools,
      arriving: this.#arriving,
    };
    return describeHost(holdings, only ? [only] : this.#allPools, returning);
  }

  /** Counts a call in `state` until the result is disposed, which must be in the same turn as the call's `acquire`. */
  noteArrival(versionId: string, memoryMb: number): Disposable {
    const arrival = { versionId, memoryMb };
    this.#arriving.add(arrival);
    return { [Symbol.dispose]: () => this.#arriving.delete(arrival) };
  }

  /** Waits for a clone. The caller gives it back with `release`. */
  async acquire(pool: Pool, secrets: Secrets, patienceMs: number, call: WaitingCall = {}): Promise<PooledClone> {
    const { depth = 0, waitedMs = 0 } = call;
    this.#checkQueueLength(pool);
    this.#admit(pool, secrets);
    clearTimeout(pool.expected.shift());
    const waiter: Waiter = {
      ...Promise.withResolvers<PooledClone>(),
      arrival: this.#nextArrival++,
      depth,
      since: performance.now(),
    };
    this.#overdrafts.noteWaiting(waiter, pool);
    pool.waiters.push(waiter);
    this.#queued++;
    const giveUp = (): void => {
      if (remove(pool.waiters, waiter)) waiter.reject(noCloneIn(patienceMs));
    };
    let timer: NodeJS.Timeout | undefined;
    try {
      this.#dispatch();
      if (pool.waiters.length > 0) timer = setTimeout(giveUp, Math.max(0, patienceMs - waitedMs));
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

  /** Must be said once for each `acquire` of a clone that calls share, before its `release`. */
  confirm(pooled: PooledClone, tookMs: number): void {
    const { pool, seats } = pooled;
    pool.confirmed++;
    seats.confirm(tookMs < this.#options.seatPatienceMs, pool.waiters.length > 0);
    if (pool.waiters.length > 0) this.#serve(pool);
  }

  /** `unused`: no call ran in it. `used`: one ran, and left it fit for another. `broken`: anything else. */
  release(pooled: PooledClone, state: "unused" | "used" | "broken"): void {
    // A job's member is no pool's, and the scheduler may have closed.
    if (!this.#busy.has(pooled)) return;
    const { pool, holder, seats } = pooled;
    seats.taken--;
    if (seats.taken > 0) {
      if (state === "used") pooled.kind = "warm";
      if (state === "broken" || this.#mustMakeWay(pool)) this.#close(pooled);
      if (pool.waiters.length > 0) this.#dispatch();
      return;
    }
    this.#busy.delete(pooled);
    pool.inUse.delete(pooled);
    pool.wantsSpares = true;
    if (state === "used") pooled.kind = "warm";
    else if (pooled.kind === "snapshot") pooled.kind = "spare";

    const isSpent = state === "broken" || seats.isClosed || (state === "used" && pool.version.fresh);
    const hadOverdraft = holder !== undefined && this.#overdrafts.repay(holder);
    const isPastLimits = !this.#budget.willFit(0) || pool.size - pool.leaving > pool.maxClones;
    if (isSpent || (hadOverdraft && isPastLimits) || this.#mustMakeWay(pool)) this.#stop(pooled);
    else this.#keepIdle(pooled);
    this.#dispatch();
  }

  /**
   * Runs `work` once there is memory for one of the pool's clones, in its turn among the calls. It is given the secrets
   * as they are by then. The clone that it returns joins the pool.
   */
  withRoom<Result extends { clone: Clone }>(
    pool: Pool,
    secrets: Secrets,
    patienceMs: number,
    work: (secrets: Secrets) => Promise<Result>,
  ): Promise<Result> {
    this.#admit(pool, secrets);
    // Otherwise clones that nobody uses could keep the request behind `--max-clones`.
    if (pool.isAtLimit) this.#stopIdle(pool);
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const request: RoomRequest = {
      arrival: this.#nextArrival++,
      refuse: reject,
      async run(current) {
        const working = work(current);
        resolve(working);
        return (await working).clone;
      },
    };
    const giveUp = (): void => {
      if (!remove(pool.roomRequests, request)) return;
      reject(noCloneIn(patienceMs));
      this.#dispatch();
    };
    const timer = setTimeout(giveUp, patienceMs);
    pool.roomRequests.push(request);
    this.#dispatch();
    return promise.finally(() => clearTimeout(timer));
  }

  /** Sets memory aside for clones that no pool will hold, evicting idle ones for it, or refuses. */
  reserve(pool: Pool, clones: number): Disposable {
    if (this.#isClosed) throw stopping();
    const neededMb = clones * this.#budget.costOf(pool);
    const freeMb = this.#budget.totalMb - this.state(pool).activeMb + this.#budget.freeingMb;
    if (neededMb > freeMb) {
      const message = `The job needs ${neededMb} MB of a host that has ${Math.max(0, freeMb)} MB free.`;
      throw new FwError("OVERLOADED", message);
    }
    this.#budget.take(neededMb);
    this.#evictFor(0);
    this.#options.onChange();
    return {
      [Symbol.dispose]: () => {
        this.#budget.giveBack(neededMb);
        this.#dispatch();
      },
    };
  }

  /** Has a clone ready for a call that is about to come, if memory is free. */
  expect(pool: Pool, secrets: Secrets): void {
    if (pool.countIdle("warm") > 0) return;
    this.#admit(pool, secrets);
    pool.expected.push(setTimeout(() => pool.expected.shift(), EXPECTED_MS).unref());
    pool.wantsSpares = true;
    this.#dispatch();
  }

  /** Takes the version's longest stuck call out of its queue, if there is one. Its `acquire` rejects with `reason`. */
  withdrawStuck(versionId: string, reason: Error): void {
    const pool = this.#activePools.values().find(({ version }) => version.id === versionId);
    const waiter = pool?.stuckWaiters(performance.now())[0];
    if (!pool || !waiter) return;
    remove(pool.waiters, waiter);
    waiter.reject(reason);
  }

  /** Stops the pool's idle clones now, and each of its other clones once that is idle. New ones take their place. */
  replaceClones(pool: Pool): void {
    // Every clone that there is holds the old object, and so is no longer current.
    pool.secrets = { ...pool.secrets };
    this.#stopOutdated(pool);
  }

  /** Resolves when the pool's calls have finished and its clones have gone. */
  retire(pool: Pool): Promise<void> {
    const emptied = this.#retiring.get(pool) ?? Promise.withResolvers<void>();
    this.#retiring.set(pool, emptied);
    pool.isRetired = true;
    this.#stopIdle(pool);
    this.#dispatch();
    return emptied.promise;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    this.#closing.abort();
    clearInterval(this.#trimTimer);
    for (const pool of this.#activePools) {
      for (const waiter of pool.waiters.splice(0)) waiter.reject(stopping());
      for (const request of pool.roomRequests.splice(0)) request.refuse(stopping());
      this.#stopIdle(pool);
    }
    for (const pooled of this.#busy) {
      pooled.pool.inUse.delete(pooled);
      this.#stop(pooled);
    }
    this.#busy.clear();
    this.#dispatch();
    while (this.#transitions.size > 0) await Promise.all(this.#transitions);
  }

  // Admitting

  #admit(pool: Pool, secrets: Secrets): void {
    if (this.#isClosed) throw stopping();
    const costMb = this.#budget.costOf(pool);
    const { totalMb } = this.#budget;
    if (costMb > totalMb) {
      throw new FwError("TOO_LARGE", `A clone needs ${costMb} MB, and the memory budget is ${totalMb} MB.`, {
        remedy: "Lower --memory, or raise FW_MEMORY_MB.",
      });
    }
    this.#allPools.add(pool);
    this.#activePools.add(pool);
    if (JSON.stringify(secrets) === JSON.stringify(pool.secrets)) return;
    pool.secrets = secrets;
    this.#stopOutdated(pool);
  }

  #checkQueueLength(pool: Pool): void {
    const { queueLength } = this.#options;
    // Counting one namespace's calls means visiting every pool, so the cheap tests come first.
    if (this.#queued < queueLength || pool.idle.length > 0) return;
    let queued = 0;
    for (const other of this.#activePools) {
      if (other.namespace === pool.namespace) queued += other.waiters.length;
    }
    if (queued >= queueLength) throw new FwError("OVERLOADED", `${queueLength} calls are already waiting.`);
  }

  // Deciding

  #dispatch(): void {
    for (const pool of this.#activePools) {
      this.#serve(pool);
      if (pool.isDormant) this.#activePools.delete(pool);
    }
    this.#finishRetiring();
    if (this.#isClosed) return;

    const hadMemory = this.#startForWaiters();
    if (hadMemory) this.#startSpare();

    const isFull = !hadMemory && this.#budget.freeingMb === 0;
    const isBlocked = (pool: Pool): boolean =>
      (isFull || pool.isAtLimit) && (pool.canRestore || pool.roomRequests.length > 0);
    for (const pool of this.#overdrafts.grant(isBlocked)) this.#start(pool);

    for (const pool of this.#activePools) {
      if (pool.lacksTemplate) this.#options.onTemplateMissing(pool);
    }
  }

  #serve(pool: Pool): void {
    while (pool.waiters.length > 0) {
      const shared = pool.nextShared();
      if (shared) {
        this.#seat(shared);
        continue;
      }
      const idle = pool.needsAnotherClone ? pool.nextIdle() : undefined;
      if (!idle) break;
      this.#putToUse(idle);
    }
    if (pool.concurrency > 1) watchWaitForSeats(pool, this.#options.seatPatienceMs, () => this.#dispatch());
  }

  #putToUse(pooled: PooledClone): void {
    const { pool, seats } = pooled;
    this.#takeOffIdle(pooled);
    this.#busy.add(pooled);
    pool.inUse.add(pooled);
    if (performance.now() - pooled.idleSince > PAUSE_THAT_FORGETS_MS) seats.forget();
    pooled.holder = pool.waiters[0];
    this.#seat(pooled);
    forgetWaitForSeats(pool);
    if (pooled.kind !== "warm") this.#noteFirstCall(pool);
  }

  #seat(pooled: PooledClone): void {
    const waiter = pooled.pool.waiters.shift() as Waiter;
    pooled.seats.take();
    if (waiter !== pooled.holder) this.#overdrafts.repay(waiter);
    waiter.resolve(pooled);
  }

  #noteFirstCall(pool: Pool): void {
    pool.forecast.noteStart(performance.now());
    pool.refillTimer ??= setTimeout(() => {
      pool.refillTimer = undefined;
      this.#dispatch();
    }, REFILL_PAUSE_MS).unref();
  }

  #finishRetiring(): void {
    for (const [pool, emptied] of this.#retiring) {
      if (!pool.isEmpty) continue;
      this.#allPools.delete(pool);
      this.#retiring.delete(pool);
      emptied.resolve();
    }
  }

  /** Returns false if memory ran out. It then starts nothing more, so that nothing smaller slips ahead. */
  #startForWaiters(): boolean {
    for (;;) {
      const pool = this.#neediest()?.pool;
      if (!pool) return true;
      const costMb = this.#budget.costOf(pool);
      if (!this.#budget.fitsNow(costMb)) {
        this.#evictFor(costMb);
        return false;
      }
      this.#start(pool);
    }
  }

  #neediest(): { pool: Pool; shares: Shares } | undefined {
    const wanting = [...this.#activePools].filter((pool) => pool.nextInLine && this.#mayStart(pool));
    if (wanting.length === 0) return undefined;
    const shares = new Shares(this.#activePools);
    return { pool: shares.neediest(wanting), shares };
  }

  #mayStart(pool: Pool): boolean {
    const underWay = pool.roomRequests.length > 0 ? this.#starting.templates : this.#starting.restores;
    return !pool.isAtLimit && underWay < this.#options.parallelStarts;
  }

  /** On a full host, a pool whose calls keep coming would otherwise keep its clones for ever. */
  #mustMakeWay(holder: Pool): boolean {
    const starved = holder.waiters.length > 0 ? this.#neediest() : undefined;
    if (!starved || this.#budget.willFit(this.#budget.costOf(starved.pool))) return false;
    return starved.shares.mustYield(holder, starved.pool);
  }

  /** One at a time, and only while nothing else is being restored, so that spares never crowd out a call. */
  #startSpare(): void {
    if (this.#starting.restores > 0) return;
    for (const pool of this.#activePools) {
      const isPausing = pool.refillTimer !== undefined && pool.expected.length === 0;
      if (!pool.lacksSpares || isPausing || !this.#mayStart(pool)) continue;
      if (!this.#budget.fitsNow(this.#budget.costOf(pool))) continue;
      this.#start(pool);
      return;
    }
  }

  // Restoring

  #start(pool: Pool): void {
    this.#budget.take(this.#budget.costOf(pool));
    pool.size++;
    this.#track(this.#bringUp(pool, pool.roomRequests.shift()));
  }

  async #bringUp(pool: Pool, request: RoomRequest | undefined): Promise<void> {
    const { secrets } = pool;
    const counter = request ? "templates" : "restores";
    this.#starting[counter]++;
    pool.starting++;
    if (request) pool.preparing++;
    const [outcome] = await Promise.allSettled([request ? request.run(secrets) : pool.source.restore(secrets)]);
    this.#starting[counter]--;
    pool.starting--;
    if (request) pool.preparing--;

    if (outcome.status === "rejected") {
      pool.size--;
      this.#budget.giveBack(this.#budget.costOf(pool));
      this.#failStart(pool, outcome.reason, request !== undefined);
      return;
    }
    if (request) pool.wantsSpares = true;
    const clone = outcome.value;
    const kind = pool.needsAnotherClone ? "snapshot" : "spare";
    const pooled: PooledClone = { pool, clone, secrets, kind, idleSince: 0, seats: new Seats(pool.concurrency) };
    clone.agent.ended.then(() => this.#dropIfIdle(pooled));
    this.#keepIdle(pooled);
  }

  /** A template that cannot be made would fail the same way for every call. A failed restore costs one of them. */
  #failStart(pool: Pool, reason: unknown, wasPreparing: boolean): void {
    pool.wantsSpares = false;
    // The calls keep their places while the template is checked.
    if (reason instanceof SuspectTemplate) return;
    const error = FwError.from(reason);
    const failed = pool.waiters.splice(0, pool.canRestore ? 1 : pool.waiters.length);
    for (const waiter of failed) waiter.reject(error);
    if (failed.length === 0 && !wasPreparing && !this.#isClosed) {
      this.#options.log.warn({ err: error }, `a spare of ${pool.version.name} did not start`);
    }
  }

  /** Keeps the clone for the next call if anything may still want it, and otherwise stops it. */
  #keepIdle(pooled: PooledClone): void {
    const { pool, clone, kind } = pooled;
    const isUsable = !this.#isClosed && clone.agent.isAlive && pooled.secrets === pool.secrets;
    const isWantedLater = !pool.isRetired && (kind === "warm" || pool.countIdle("spare") < pool.sparesWanted);
    if (!isUsable || !(pool.needsAnotherClone || isWantedLater)) {
      this.#stop(pooled);
      return;
    }
    pooled.idleSince = performance.now();
    pool.idle.push(pooled);
    if (kind === "warm") {
      pooled.idleTimer = setTimeout(() => this.#stop(pooled), this.#options.idleMs);
    } else if (!pool.needsAnotherClone && !pooled.rehearsed) {
      pooled.rehearsed = pool.source.rehearse(pooled, () => pool.idle.includes(pooled));
      pooled.rehearsed.catch(() => this.#dropIfIdle(pooled));
    }
  }

  // Evicting

  #allIdle(): PooledClone[] {
    return [...this.#activePools].flatMap(({ idle }) => idle);
  }

  #evictFor(neededMb: number): void {
    const longestIdleFirst = this.#allIdle().sort((one, other) => one.idleSince - other.idleSince);
    // A clone with leftovers gives its memory back only when they have ended.
    for (const pooled of longestIdleFirst.sort(
      (one, other) => Number(hasLeftovers(one)) - Number(hasLeftovers(other)),
    )) {
      if (this.#budget.willFit(neededMb)) return;
      this.#stop(pooled);
    }
  }

  #trimSpares(): void {
    for (const pool of this.#activePools) {
      for (const pooled of pool.surplusSpares) this.#stop(pooled);
    }
  }

  /** For a clone that has died. If a call has it, that call meets the failure and releases it. */
  #dropIfIdle(pooled: PooledClone): void {
    if (pooled.pool.inUse.has(pooled)) this.#close(pooled);
    if (!pooled.pool.idle.includes(pooled)) return;
    // Whatever ended a spare would end its replacement too.
    if (pooled.kind === "spare") pooled.pool.wantsSpares = false;
    this.#stop(pooled);
  }

  #stopIdle(pool: Pool): void {
    for (const pooled of [...pool.idle]) this.#stop(pooled);
  }

  #stopOutdated(pool: Pool): void {
    this.#stopIdle(pool);
    for (const pooled of pool.inUse) this.#close(pooled);
  }

  /** Lets a clone that calls share finish those that it has. Any other takes no second call while it is in use. */
  #close(pooled: PooledClone): void {
    const { pool, seats, calls } = pooled;
    if (seats.isClosed || pool.concurrency === 1) return;
    seats.isClosed = true;
    pool.leaving++;
    calls?.drain();
  }

  #takeOffIdle(pooled: PooledClone): void {
    clearTimeout(pooled.idleTimer);
    remove(pooled.pool.idle, pooled);
  }

  #stop(pooled: PooledClone): void {
    const { pool, clone, calls, seats } = pooled;
    this.#takeOffIdle(pooled);
    if (!seats.isClosed && hasLeftovers(pooled)) {
      seats.isClosed = true;
      pool.leaving++;
    }
    const dispose = async (): Promise<void> => {
      if (calls) await calls.windDown(this.#closing.signal);
      await clone[Symbol.asyncDispose]();
    };
    const stopped = dispose()
      .catch((err) => this.#options.log.error({ err }, "a clone did not release all that it held"))
      .then(() => {
        pool.size--;
        if (seats.isClosed) pool.leaving--;
      });
    this.#track(this.#budget.giveBackAfter(this.#budget.costOf(pool), stopped));
  }

  #track(transition: Promise<void>): void {
    const tracked = transition.then(() => {
      this.#transitions.delete(tracked);
      this.#dispatch();
      this.#options.onChange();
    });
    this.#transitions.add(tracked);
  }
}

/** Tells whether the item was in the list. */
function remove<Item>(list: Item[], item: Item): boolean {
  const index = list.indexOf(item);
  if (index >= 0) list.splice(index, 1);
  return index >= 0;
}

const stopping = (): FwError => new FwError("UNAVAILABLE", "The platform is stopping.");

const noCloneIn = (ms: number): FwError => new FwError("OVERLOADED", `No clone came free in ${ms / 1000} s.`);

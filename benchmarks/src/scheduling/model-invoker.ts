import type { InvokerReport, PoolState } from "@fireworks/core";
import type { SimulatedFunction } from "./function-mix.ts";

export const BUDGET_MB = 20 * 1024;

export interface StartModel {
  /** To start a clone, and to stop one that is evicted for it. */
  startMs: number;
  evictMs: number;
  parallelStarts: number;
}

export interface Call {
  fn: SimulatedFunction;
  arrivedAt: number;
  runMs: number;
}

export interface World {
  readonly now: number;
  after(ms: number, action: () => void): void;
  started(call: Call, isCold: boolean): void;
  finished(report: InvokerReport): void;
}

interface Pool {
  fn: SimulatedFunction;
  idle: IdleClone[];
  /** Calls with no clone, and none starting for them. */
  waiting: Set<Call>;
}

interface IdleClone {
  pool: Pool;
  since: number;
}

/** An invoker's memory and queue, by the real one's rules: reuse the latest clone, evict the oldest, serve in order. */
export class ModelInvoker {
  readonly id: string;
  received = 0;
  readonly #world: World;
  readonly #model: StartModel;
  readonly #pools = new Map<SimulatedFunction, Pool>();
  readonly #idle = new Set<IdleClone>();
  readonly #waiting = new Set<Call>();
  #activeMb = 0;
  #idleMb = 0;
  #waitingMb = 0;
  #starting = 0;
  #reports = 0;

  constructor(id: string, world: World, model: StartModel) {
    this.id = id;
    this.#world = world;
    this.#model = model;
  }

  receive(call: Call): void {
    this.received++;
    const pool = this.#pools.get(call.fn) ?? { fn: call.fn, idle: [], waiting: new Set() };
    this.#pools.set(call.fn, pool);
    const clone = pool.idle.at(-1);
    if (clone) {
      this.#takeIdle(clone);
      this.#activeMb += call.fn.memoryMb;
      this.#run(pool, call, false);
      return;
    }
    pool.waiting.add(call);
    this.#waiting.add(call);
    this.#waitingMb += call.fn.memoryMb;
    this.#startClones();
  }

  /** Every invoker has every snapshot, so no host is preferred for one, and reports leave them out. */
  report(only?: Pool): InvokerReport {
    const stateOf = ({ fn, idle, waiting }: Pool): PoolState => ({
      versionId: fn.versionId,
      costMb: fn.memoryMb,
      hasSnapshot: false,
      busy: 0,
      waiting: waiting.size,
      stuck: 0,
      idle: idle.map(({ since }) => ({ kind: "warm", idleMs: this.#world.now - since })),
    });
    return {
      id: this.id,
      vmm: "qemu",
      accel: "emulated",
      takesTenants: true,
      session: 0,
      isDraining: false,
      overheadMb: 0,
      sequence: this.#reports++,
      readUpTo: this.received,
      hasAllPools: !only,
      budgetMb: BUDGET_MB,
      activeMb: this.#activeMb + this.#waitingMb,
      idleMb: this.#idleMb,
      queued: this.#waiting.size,
      pools: (only ? [only] : [...new Set([...this.#idle].map(({ pool }) => pool))]).map(stateOf),
    };
  }

  #startClones(): void {
    const { startMs, evictMs, parallelStarts } = this.#model;
    for (const call of this.#waiting) {
      const { memoryMb } = call.fn;
      if (this.#starting >= parallelStarts || this.#activeMb + memoryMb > BUDGET_MB) return;
      const pool = this.#dequeue(call);
      this.#activeMb += memoryMb;
      let evictions = 0;
      for (const clone of this.#idle) {
        if (this.#activeMb + this.#idleMb <= BUDGET_MB) break;
        this.#takeIdle(clone);
        evictions++;
      }
      this.#starting++;
      this.#world.after(startMs + evictions * evictMs, () => {
        this.#starting--;
        this.#run(pool, call, true);
        this.#startClones();
      });
    }
  }

  #run(pool: Pool, call: Call, isCold: boolean): void {
    this.#world.started(call, isCold);
    this.#world.after(call.runMs, () => {
      const [next] = pool.waiting;
      if (next) {
        this.#run(this.#dequeue(next), next, false);
      } else {
        const clone = { pool, since: this.#world.now };
        pool.idle.push(clone);
        this.#idle.add(clone);
        this.#activeMb -= pool.fn.memoryMb;
        this.#idleMb += pool.fn.memoryMb;
      }
      this.#startClones();
      this.#world.finished(this.report(pool));
    });
  }

  #dequeue(call: Call): Pool {
    const pool = this.#pools.get(call.fn) as Pool;
    pool.waiting.delete(call);
    this.#waiting.delete(call);
    this.#waitingMb -= call.fn.memoryMb;
    return pool;
  }

  #takeIdle(clone: IdleClone): void {
    this.#idle.delete(clone);
    clone.pool.idle.splice(clone.pool.idle.indexOf(clone), 1);
    this.#idleMb -= clone.pool.fn.memoryMb;
  }
}

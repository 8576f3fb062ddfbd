/**
 * Tells whether a call has left work running. libuv has the answer, thread pool included, once all that is not such
 * work has been unreferenced: what the load started, listening servers, idle connections and far-off timers.
 */
import { ChildProcess } from "node:child_process";
import { Server, type Socket } from "node:net";
import { getCallSites } from "node:util";
import { addon } from "./addon.ts";
import { isConnection, isIdle, setSocketAside } from "./connections.ts";
import { type Origin, origins } from "./origin.ts";
import { onNewResource } from "./resource-hook.ts";
import { liveWorkers } from "./workers.ts";

// Taken now, since user code may replace them.
const { clearImmediate, setImmediate, setTimeout } = globalThis;
const { now } = Date;

/** Sockets finish closing, and streams flushing, within a few turns of the loop. */
const TURNS_BEFORE_PENDING = 4;
const MAX_POLL_MS = 50;
const MOST_UNFINISHED = 4096;
const MIN_HOUSEKEEPING_MS = 1000;
/** These keep a timer for each idle connection, only to close it. */
const POOL_PACKAGE = /node_modules\/(pg-pool|mysql2|generic-pool|tarn|sequelize-pool|postgres)\//;

interface Timer extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
  _destroyed: boolean;
}

interface Handle {
  unref?(): unknown;
}

/** A timer is announced before it can be unreferenced, and would then count as work. */
let isMakingOwnTimer = false;

const activeHandles = (): Handle[] => (process as unknown as { _getActiveHandles(): Handle[] })._getActiveHandles();

export class PendingWork {
  /** Something has been unreferenced, so an empty loop no longer proves that nothing more can happen. */
  hasBackground = false;
  /** How often nothing has been found running. While it stays the same, what a call has left may still be. */
  quietTimes = 0;
  readonly #control: Socket;
  /** The timers that count, and when each is first due. */
  readonly #timers = new Map<Timer, number>();
  readonly #children = new Set<ChildProcess>();
  #pruneAt = 1024;
  #unfinished: Origin[] = [];

  constructor(control: Socket) {
    this.#control = control;
    onNewResource((type, resource) => {
      if (type === "Timeout") this.#noteTimer(resource as Timer);
    });
  }

  /** Calls back as soon as it is known whether anything that can end by `deadline` is still running. */
  check(deadline: number, reply: (pending: boolean) => void, turns = TURNS_BEFORE_PENDING): void {
    setImmediate(() => {
      if (!this.#isBusy(deadline)) {
        this.quietTimes++;
        this.#unfinished.length = 0;
        this.#timers.clear();
        reply(false);
      } else if (turns > 1) this.check(deadline, reply, turns - 1);
      else reply(true);
    });
  }

  /** Resolves true when the work has ended, and false at the deadline or once `isWanted` says no. */
  async untilIdle(deadline: number, isWanted: () => boolean = () => true): Promise<boolean> {
    for (let waitMs = 1; ; waitMs = Math.min(2 * waitMs, MAX_POLL_MS)) {
      const pending = await new Promise<boolean>((resolve) => this.check(deadline, resolve, 1));
      if (!isWanted()) return false;
      if (!pending) return true;
      await pause(waitMs);
      if (!isWanted() || now() >= deadline) return false;
    }
  }

  /** Resolves true once nothing at all has been running for `quietMs`, and false once `isWanted` says no. */
  async untilStalled(quietMs: number, isWanted: () => boolean): Promise<boolean> {
    for (let quietPolls = 0; quietPolls * MAX_POLL_MS < quietMs; ) {
      await pause(MAX_POLL_MS);
      if (!isWanted()) return false;
      quietPolls = this.#isLoopAlive() ? 0 : quietPolls + 1;
    }
    return true;
  }

  noteUnfinished(origin: Origin): void {
    // Under steady traffic there may never be a quiet moment in which to forget them.
    if (this.#unfinished.push(origin) > MOST_UNFINISHED) (this.#unfinished.shift() as Origin).stage = "background";
  }

  /** Waits a while for the requests that `origin` began and did not await. All else that it began runs on unnoticed. */
  async finish(origin: Origin, waitMs: number): Promise<void> {
    origin.stage = "finishing";
    this.#setAside((handle) => !isConnection(handle));
    await this.untilIdle(now() + waitMs);
    this.noteUnfinished(origin);
    this.moveAllToBackground();
  }

  moveAllToBackground(): void {
    for (const origin of this.#unfinished.splice(0)) origin.stage = "background";
    this.#setAside(() => true);
  }

  get childProcesses(): number {
    return [...this.#children].filter((child) => child.exitCode === null && child.signalCode === null).length;
  }

  #setAside(isChosen: (handle: Handle) => boolean): void {
    for (const timer of this.#timers.keys()) if (!timer._destroyed) this.#unref(timer);
    this.#timers.clear();
    for (const worker of liveWorkers.keys()) this.#unref(worker);
    for (const handle of this.#usersHandles()) if (isChosen(handle)) this.#unref(handle);
  }

  #usersHandles(): Handle[] {
    const own: Handle[] = [this.#control, process.stdout, process.stderr];
    return activeHandles().filter((handle) => !own.includes(handle));
  }

  #unref(handle: Handle): void {
    this.hasBackground = true;
    if (handle instanceof ChildProcess && !this.#children.has(handle)) {
      this.#children.add(handle);
      handle.once("exit", () => this.#children.delete(handle));
    }
    if (isConnection(handle)) setSocketAside(handle);
    else handle.unref?.();
  }

  #isBusy(deadline: number): boolean {
    if (!this.#isLoopAlive()) return false;
    for (const [timer, due] of this.#timers) {
      if (!timer._destroyed && due > deadline) this.#unref(timer);
      if (timer._destroyed || due > deadline) this.#timers.delete(timer);
    }
    for (const handle of activeHandles()) {
      if (handle instanceof Server || (isConnection(handle) && isIdle(handle))) this.#unref(handle);
    }
    return this.#isLoopAlive();
  }

  #isLoopAlive(): boolean {
    // Node holds the loop for immediates until all have run, but counts them again when one is cleared.
    clearImmediate(setImmediate(() => {}));
    this.#control.unref();
    const isAlive = addon.isLoopAlive();
    this.#control.ref();
    return isAlive;
  }

  #noteTimer(timer: Timer): void {
    if (!timer.hasRef() || isMakingOwnTimer) return;
    const stage = origins.getStore()?.stage ?? "foreground";
    if (stage !== "foreground" || isHousekeeping(timer)) {
      this.#unref(timer);
      return;
    }
    this.#timers.set(timer, now() + timer._idleTimeout);
    if (this.#timers.size < this.#pruneAt) return;
    for (const known of this.#timers.keys()) if (known._destroyed) this.#timers.delete(known);
    this.#pruneAt = Math.max(1024, 2 * this.#timers.size);
  }
}

/** A wait that is not itself work. */
export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => {
    isMakingOwnTimer = true;
    setTimeout(() => resolve(), ms).unref();
    isMakingOwnTimer = false;
  });
}

/** Whether it is a package's slow interval, such as a cache's sweep, or a pool's timer. */
function isHousekeeping(timer: Timer): boolean {
  if (timer._idleTimeout < MIN_HOUSEKEEPING_MS) return false;
  const setBy =
    getCallSites(10, { sourceMap: false }).find(
      ({ scriptName }) => scriptName !== __filename && !scriptName.startsWith("node:"),
    )?.scriptName ?? "";
  return timer._repeat === null ? POOL_PACKAGE.test(setBy) : setBy.includes("/node_modules/");
}

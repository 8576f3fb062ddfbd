/** A worker thread that is in the snapshot has a Math.random and batches of its own, which it renews at its next draw. */
import crypto from "node:crypto";
import { registerHooks, syncBuiltinESMExports } from "node:module";
import threads from "node:worker_threads";
import { replaceMathRandom, STALE_FLAG, STATE_WORDS } from "./math-random.ts";
import { BATCHED_DRAWS, fillState } from "./randomness.ts";

const STATE_KEY = "fireworks.random";

/** Follows the generator's words and its flag. The worker sets it when it loads a package. */
const PACKAGE_FLAG = STALE_FLAG + 1;

export const liveWorkers = new Map<threads.Worker, Int32Array>();

/** Makes each new worker load the agent's file first, which then calls `prepareWorker`. */
export function watchWorkers(): void {
  threads.Worker = class Worker extends threads.Worker {
    constructor(file: string | URL, options: threads.WorkerOptions = {}) {
      const state = new Int32Array(new SharedArrayBuffer(4 * (STATE_WORDS + 2)));
      threads.setEnvironmentData(STATE_KEY, state);
      super(file, { ...options, execArgv: [...(options.execArgv ?? []), "--require", __filename] });
      liveWorkers.set(this, state);
      this.once("exit", () => liveWorkers.delete(this));
    }
  };
}

export function markWorkersStale(): void {
  for (const state of liveWorkers.values()) Atomics.store(state, STALE_FLAG, 1);
}

export function hasWorkerWithPackages(): boolean {
  return liveWorkers.values().some((state) => Atomics.load(state, PACKAGE_FLAG) !== 0);
}

export function prepareWorker(): void {
  const state = threads.getEnvironmentData(STATE_KEY);
  threads.setEnvironmentData(STATE_KEY, undefined);
  // A worker's own workers inherit its options, but no state.
  if (!(state instanceof Int32Array)) return;
  registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      if (resolved.url.includes("/node_modules/")) Atomics.store(state, PACKAGE_FLAG, 1);
      return resolved;
    },
  });
  const renew = (): void => {
    if (Atomics.exchange(state, STALE_FLAG, 0) === 0) return;
    fillState(state);
    for (const { draw, batch } of BATCHED_DRAWS) for (let left = batch; left > 0; left--) draw();
  };
  replaceMathRandom(state, renew);
  fillState(state);
  renewBefore(crypto, ["randomInt", "randomUUID", "randomUUIDv7"], renew);
  renewBefore(Object.getPrototypeOf(globalThis.crypto), ["randomUUID"], renew);
  syncBuiltinESMExports();
}

function renewBefore(owner: object, names: string[], renew: () => void): void {
  for (const name of names.filter((name) => name in owner)) {
    const renewing = new Proxy(Reflect.get(owner, name), {
      apply(draw, self, args) {
        renew();
        return Reflect.apply(draw, self, args);
      },
    });
    Reflect.set(owner, name, renewing);
  }
}

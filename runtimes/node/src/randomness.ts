/** Makes each clone draw its own random values. */
import { randomFillSync, randomInt, randomUUID } from "node:crypto";
import vm from "node:vm";
import { addon } from "./addon.ts";
import { replaceMathRandom, STALE_FLAG, STATE_WORDS } from "./math-random.ts";
import { onNewResource } from "./resource-hook.ts";

/** Node draws these ahead, in batches of so many, where no reseeding reaches them. */
export const BATCHED_DRAWS = [
  { draw: () => randomUUID(), batch: 128 },
  { draw: () => randomInt(2), batch: 1024 },
];

const mainState = new Int32Array(STATE_WORDS + 1);
const contextStates = new Set<WeakRef<Int32Array>>();
const forgetContext = new FinalizationRegistry<WeakRef<Int32Array>>((state) => contextStates.delete(state));

let onMathRandom: (() => void) | undefined;

/** Tells the listener of each call of the main thread's `Math.random`. Without one, a call pays nothing for this. */
export function watchMathRandom(listener: () => void): Disposable {
  onMathRandom = listener;
  mainState[STALE_FLAG] = 1;
  return {
    [Symbol.dispose]() {
      onMathRandom = undefined;
      mainState[STALE_FLAG] = 0;
    },
  };
}

export function fillState(state: Int32Array): void {
  randomFillSync(state, 0, STATE_WORDS);
}

/** Must run before user code can take a reference to `Math.random`. */
export function installRandomness(): void {
  replaceMathRandom(mainState, () => onMathRandom?.());
  fillState(mainState);

  // V8 seeds a new context's Math.random from a generator that all clones share.
  const run = vm.Script.prototype.runInContext;
  const replacement = new vm.Script(`(${replaceMathRandom})`);
  const seen = new WeakSet<object>();
  vm.Script.prototype.runInContext = function runInContext(context, options) {
    if (typeof context === "object" && context && !seen.has(context) && vm.isContext(context)) {
      seen.add(context);
      // A context that is given a `Math` of the user's choice keeps it.
      if (run.call(usesOwnMath, context) && !Object.hasOwn(context, "Math"))
        renewContext(run.call(replacement, context));
    }
    return run.call(this, context, options);
  };
}

const usesOwnMath = new vm.Script("typeof Math === 'object'");

/** A context renews its state at its next draw, so that a wake does nothing for it. Node itself makes one. */
function renewContext(replace: typeof replaceMathRandom): void {
  const state = new Int32Array(STATE_WORDS + 1);
  state[STALE_FLAG] = 1;
  replace(state, () => {
    fillState(state);
    state[STALE_FLAG] = 0;
  });
  const reference = new WeakRef(state);
  contextStates.add(reference);
  forgetContext.register(state, reference);
}

export function markContextsStale(): void {
  for (const reference of contextStates) reference.deref()?.fill(1, STALE_FLAG);
}

/** Uses up what Node has drawn ahead, so that a clone's first draw is a new batch and the wake has nothing to do. */
export function exhaustBatches(): void {
  let refilled = false;
  const hook = onNewResource((type) => {
    refilled ||= type === "RANDOMBYTESREQUEST";
  });
  for (const { draw, batch } of BATCHED_DRAWS) {
    const drawsUntilRefill = (): number => {
      refilled = false;
      let draws = 0;
      for (; !refilled && draws <= batch; draws++) draw();
      return draws;
    };
    drawsUntilRefill();
    if (drawsUntilRefill() !== batch) throw new Error("This Node.js batches random values in an unknown way.");
    for (let left = batch - 1; left > 0; left--) draw();
  }
  hook.disable();
}

/** Math.random's outputs reveal its state, so it and OpenSSL get different parts of the seed. */
export function reseed(seed: Buffer): void {
  for (let word = 0; word < STATE_WORDS; word++) mainState[word] = seed.readInt32LE(4 * word);
  if (!addon.reseed(seed.subarray(4 * STATE_WORDS))) throw new Error("OpenSSL could not be reseeded.");
}

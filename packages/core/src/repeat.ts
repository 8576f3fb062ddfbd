import { setTimeout as sleep } from "node:timers/promises";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

/**
 * Repeats work that is safe to repeat until it succeeds, or `signal` ends the wait. It is tried at least once.
 * `onFault` hears only of the first failure, so that a long outage makes one line in the log.
 */
export async function retryUntilAborted<T>(
  work: () => Promise<T>,
  signal: AbortSignal,
  onFault?: (error: unknown) => void,
): Promise<T> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted) throw error;
      if (pauseMs === FIRST_PAUSE_MS) onFault?.(error);
    }
    await sleep(pauseMs, undefined, { signal });
  }
}

/**
 * As `retryUntilAborted`, for work that somebody should wait for while all is well, and not through an outage.
 * `firstTry` resolves when that try has ended, in whatever way.
 */
export function tryThenKeepTrying(
  work: () => Promise<unknown>,
  signal: AbortSignal,
  onFault?: (error: unknown) => void,
): { firstTry: Promise<unknown>; done: Promise<unknown> } {
  const firstTry = Promise.withResolvers<unknown>();
  const done = retryUntilAborted(work, signal, (error) => {
    firstTry.resolve(undefined);
    onFault?.(error);
  });
  done.then(firstTry.resolve, firstTry.resolve);
  return { firstTry: firstTry.promise, done };
}

/** Runs `work` every `ms`, never two at once. Disposing waits for a run that is under way. */
export function regularly(
  ms: number,
  work: () => Promise<unknown>,
  onFault: (error: unknown) => void,
): AsyncDisposable {
  let running: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    running ??= work()
      .catch(onFault)
      .finally(() => {
        running = undefined;
      });
  }, ms);
  return {
    async [Symbol.asyncDispose]() {
      clearInterval(timer);
      await running;
    },
  };
}

/** Does `work` for each number below `count`, so many at a time. It rejects only when all that began has ended. */
export async function inParallel(
  count: number,
  atOnce: number,
  work: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    try {
      while (next < count) await work(next++);
    } finally {
      // If this lane has failed, the others take no more work.
      next = count;
    }
  };
  const lanes = Array.from({ length: atOnce }, lane);
  for (const ended of await Promise.allSettled(lanes)) {
    if (ended.status === "rejected") throw ended.reason;
  }
}

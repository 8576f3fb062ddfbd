/** Tells whether the calls since some moment have left anything that a later call could see. Files are init's part. */
import type { Callable } from "../natives.ts";
import { onNewResource } from "../resource-hook.ts";
import { liveWorkers } from "../workers.ts";
import { authorOf, platformsRoots } from "./platform.ts";
import { processState } from "./process-state.ts";
import { StateRecord } from "./state-record.ts";

interface Timer {
  _destroyed: boolean;
  _onTimeout: Callable;
}

export const CANNOT_SHOW = "cannot be shown to have changed nothing, since the function has";

let hasAddon = false;

/** Must run before user code can load a native addon. */
export function watchAddons(): void {
  const { dlopen } = process;
  process.dlopen = (...args) => {
    hasAddon = true;
    return dlopen.apply(process, args);
  };
}

/** Objects that change as the platform does its own work, and that hold nothing for a later call. */
export function isBookkeeping(object: object): boolean {
  const { moduleLoadList } = process as unknown as { moduleLoadList: unknown };
  return [process.stdout, process.stderr, process.env, moduleLoadList].includes(object);
}

export class TraceWatch implements Disposable {
  readonly #timers: Timer[] = [];
  readonly #timerHook = onNewResource((type, resource) => {
    if (type === "Timeout") this.#timers.push(resource as Timer);
  });
  readonly #process = processState();
  readonly #objects: StateRecord | undefined;

  /** `roots` are the function's handler and its exports. */
  constructor(roots: unknown[]) {
    if (!this.#unseenState()) this.#objects = new StateRecord([...roots, ...platformsRoots()], isBookkeeping);
  }

  /** Says what has changed, in words that follow "The sample". Undefined if nothing has. */
  find(): string | undefined {
    const unseen = this.#unseenState();
    if (unseen || !this.#objects) return `${CANNOT_SHOW} ${unseen ?? "had a worker thread"}`;
    for (const [name, value] of processState()) {
      if (value !== this.#process.get(name)) return `changed ${name}`;
    }
    if (this.#timers.some(wouldRunUsersCode)) return "left a timer";
    return this.#objects.findChange();
  }

  [Symbol.dispose](): void {
    this.#timerHook.disable();
  }

  #unseenState(): string | undefined {
    if (hasAddon) return "a native addon";
    return liveWorkers.size > 0 ? "a worker thread" : undefined;
  }
}

function wouldRunUsersCode(timer: Timer): boolean {
  if (timer._destroyed) return false;
  const author = authorOf(timer._onTimeout);
  return author !== "node" && author !== "agent";
}

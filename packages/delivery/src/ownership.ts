import { setMaxListeners } from "node:events";

/** Where an invoker has read a call. */
export interface Place {
  position: number;
  ownership: Ownership;
}

/** One span of an invoker's topic in which it owns the calls: from its `joined` to the next `joined` or `fenced`. */
export class Ownership {
  /** The position of the `joined` that began it. Reports carry this as `session`. */
  readonly position: number;
  /** The name that its `joined` gave. */
  readonly process: string;
  readonly #ending = new AbortController();
  readonly #awaitedStarts = new Map<number, (mayStart: boolean) => void>();

  constructor(position: number, process: string) {
    this.position = position;
    this.process = process;
    setMaxListeners(0, this.#ending.signal);
  }

  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  /** Resolves with true if the call's `started` is read back before the ownership ends. */
  awaitStart(call: number): Promise<boolean> {
    if (this.ended.aborted) return Promise.resolve(false);
    return new Promise((resolve) => this.#awaitedStarts.set(call, resolve));
  }

  confirmStart(call: number): void {
    this.#awaitedStarts.get(call)?.(true);
    this.#awaitedStarts.delete(call);
  }

  end(): void {
    this.#ending.abort();
    for (const answer of this.#awaitedStarts.values()) answer(false);
    this.#awaitedStarts.clear();
  }
}

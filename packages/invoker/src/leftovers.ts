import type { LogBuffer } from "@fireworks/sandbox";

/** Past this many, the oldest call's further output counts as the clone's own. */
const MOST_CALLS = 4096;

interface Lingering {
  until: number;
  /** Output that came without a mark while this was the last call. */
  unmarked: string[];
  logs: LogBuffer | undefined;
  resolve(lines: string[]): void;
}

/** The calls of one clone that have been answered, and whose work may still be running and printing. */
export class Leftovers {
  /** Oldest first, and so in the order of their deadlines, near enough. */
  readonly #calls = new Map<string, Lingering>();
  readonly #onOverdue: () => void;
  #newest: Lingering | undefined;
  #timer: NodeJS.Timeout | undefined;
  #gone: PromiseWithResolvers<void> | undefined;

  /** `onOverdue` is called just before the last of them is given up at its deadline. */
  constructor(onOverdue: () => void) {
    this.#onOverdue = onOverdue;
  }

  get isEmpty(): boolean {
    return this.#calls.size === 0;
  }

  /** Resolves with the call's further output, when all leftovers have ended or its time is up. */
  add(id: string, forMs: number): Promise<string[]> {
    if (this.#calls.size >= MOST_CALLS) this.#endOldest();
    const { promise, resolve } = Promise.withResolvers<string[]>();
    this.#newest = { until: performance.now() + forMs, unmarked: [], logs: undefined, resolve };
    this.#calls.set(id, this.#newest);
    this.#timer ??= setTimeout(() => this.#endOverdue(), forMs).unref();
    return promise;
  }

  find(id: string): { logs: LogBuffer | undefined } | undefined {
    return this.#calls.get(id);
  }

  addToNewest(lines: string[]): void {
    if (this.#newest) this.#newest.unmarked = this.#newest.unmarked.concat(lines);
  }

  endAll(): void {
    while (!this.isEmpty) this.#endOldest();
  }

  whenGone(): Promise<void> {
    if (this.isEmpty) return Promise.resolve();
    this.#gone ??= Promise.withResolvers();
    return this.#gone.promise;
  }

  #endOverdue(): void {
    this.#timer = undefined;
    for (const { until } of this.#calls.values()) {
      const leftMs = until - performance.now();
      if (leftMs > 0) {
        this.#timer = setTimeout(() => this.#endOverdue(), leftMs).unref();
        return;
      }
      if (this.#calls.size === 1) this.#onOverdue();
      this.#endOldest();
    }
  }

  #endOldest(): void {
    const [id, call] = this.#calls.entries().next().value ?? [];
    if (id === undefined || !call) return;
    this.#calls.delete(id);
    call.resolve(call.unmarked.concat(call.logs?.take() ?? []));
    if (!this.isEmpty) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#newest = undefined;
    this.#gone?.resolve();
    this.#gone = undefined;
  }
}

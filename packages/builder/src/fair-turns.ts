import pLimit, { type LimitFunction } from "p-limit";

/**
 * Runs so many pieces of work at once. One namespace may hold or wait for only half of the turns, and the rest of its
 * work waits behind that. So it leaves a turn free, and however much it has queued, little is ahead of another's.
 */
export class FairTurns {
  readonly #all: LimitFunction;
  readonly #share: number;
  readonly #byNamespace = new Map<string, { turns: LimitFunction; open: number }>();

  /** `total` is at least 2. */
  constructor(total: number) {
    this.#all = pLimit(total);
    this.#share = Math.ceil(total / 2);
  }

  async run<Result>(namespace: string, work: () => Promise<Result>): Promise<Result> {
    const own = this.#byNamespace.get(namespace) ?? { turns: pLimit(this.#share), open: 0 };
    this.#byNamespace.set(namespace, own);
    own.open++;
    try {
      return await own.turns(() => this.#all(work));
    } finally {
      own.open--;
      if (own.open === 0) this.#byNamespace.delete(namespace);
    }
  }
}

import { FwError, MIB } from "@fireworks/core";

/** Bounds the memory that requests and open calls hold. One namespace may use only half of it. */
export class HeldBytes {
  readonly #byNamespace = new Map<string, number>();
  readonly #maxBytes: number;
  #total = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /**
   * Returns a function that gives the bytes back. It refuses only when the bound has already been reached, so the last
   * request may pass it, and one that is larger than the bound can still run alone.
   */
  hold(namespace: string, bytes: number): () => void {
    const own = this.#byNamespace.get(namespace) ?? 0;
    if (own >= this.#maxBytes / 2 || this.#total >= this.#maxBytes) {
      throw new FwError("OVERLOADED", `Requests under way already hold ${Math.ceil(own / MIB)} MB for this namespace.`);
    }
    this.#add(namespace, bytes);
    return () => this.#add(namespace, -bytes);
  }

  #add(namespace: string, bytes: number): void {
    this.#byNamespace.set(namespace, (this.#byNamespace.get(namespace) ?? 0) + bytes);
    this.#total += bytes;
  }
}

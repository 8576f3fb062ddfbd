import { FwError, MIB } from "@fireworks/core";

/** Bounds the memory that requests and open calls hold, and keeps half of it from any one namespace. */
export class HeldBytes {
  readonly #byNamespace = new Map<string, number>();
  readonly #maxBytes: number;
  #total = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  /** Throws if the bound has been reached, so it can be passed by one request. Returns the release. */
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

import type { IncomingHttpHeaders } from "node:http";
import { CALL_HEADER, type Caller } from "@fireworks/core";

const depthOf = ({ transactionId }: Caller): number => Number(transactionId.split("-")[1]);

/** The calls that a guest is working for, with which its requests to the platform's API are marked. */
export class Callers {
  readonly #running = new Map<string, Caller>();
  /** Work that is left running after all calls have ended counts as this one's. */
  #last: Caller | undefined;

  add(caller: Caller): Disposable {
    this.#running.set(caller.activationId, caller);
    this.#last = caller;
    return { [Symbol.dispose]: () => this.#running.delete(caller.activationId) };
  }

  /**
   * An agent names the call in a header, for the usual HTTP clients. A request that names none of several calls counts
   * as the deepest one's, so that a loop of calls still ends. It gets a key only if they all have the same.
   */
  find(headers: IncomingHttpHeaders): Caller | undefined {
    const named = this.#running.get(String(headers[CALL_HEADER]));
    if (named) return named;
    const all = [...this.#running.values()];
    if (all.length <= 1) return all[0] ?? this.#last;
    const byTransaction = all.find(({ transactionId }) => transactionId === headers["x-request-id"]);
    if (byTransaction) return byTransaction;
    const deepest = all.reduce((one, other) => (depthOf(other) > depthOf(one) ? other : one));
    const hasOneKey = all.every(
      ({ apiKey, invokeKey }) => apiKey === deepest.apiKey && invokeKey === deepest.invokeKey,
    );
    return hasOneKey ? deepest : { ...deepest, apiKey: undefined, invokeKey: undefined };
  }
}

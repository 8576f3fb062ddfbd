import { FwError, Invocation, outcomeOfFault } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import { nextAttempt } from "./attempts.ts";

const CALL = "accepted/";
const STARTED = "started/";

/**
 * Keeps accepted calls in the store until they have records, for a bus that ends with the process. It does for such a
 * bus what an invoker's topic does for a durable one.
 */
export class Outbox {
  readonly #store: Pick<Store, "activations" | "delivery">;

  constructor(store: Pick<Store, "activations" | "delivery">) {
    this.#store = store;
  }

  keep(invocation: Invocation): Promise<void> {
    return this.#store.delivery.setNote(CALL + invocation.facts.activationId, JSON.stringify(invocation));
  }

  /** Must be done before the attempt runs. */
  noteStarted({ facts }: Invocation): Promise<void> {
    return this.#store.delivery.setNote(STARTED + facts.activationId, String(facts.attempts));
  }

  /** Forgets the call if it has a record, and tells whether it has. */
  async release(invocation: Invocation): Promise<boolean> {
    const { namespace, activationId } = invocation.facts;
    const isRecorded = (await this.#store.activations.get(namespace, activationId)) !== undefined;
    if (isRecorded) await this.forget(invocation);
    return isRecorded;
  }

  async forget({ facts: { activationId } }: Invocation): Promise<void> {
    // In this order, a crash in between cannot make a call look as if it had never started.
    for (const prefix of [CALL, STARTED]) await this.#store.delivery.setNote(prefix + activationId);
  }

  /** Sees to what an earlier process left: records the calls that were running, and returns those to run now. */
  async recover(): Promise<Invocation[]> {
    const { delivery, activations } = this.#store;
    const [calls, started] = [await delivery.notes(CALL), await delivery.notes(STARTED)];
    const waiting: Invocation[] = [];
    for (const text of Object.values(calls)) {
      const first = Invocation.parse(JSON.parse(text));
      if (await this.release(first)) continue;
      const attempts = Number(started[STARTED + first.facts.activationId] ?? 0);
      const last = { ...first, facts: { ...first.facts, attempts }, retriesLeft: first.retriesLeft + 1 - attempts };
      const lost = outcomeOfFault(last.facts, new FwError("INVOKER_LOST", "The platform ended while the call ran."));
      if (attempts === 0) waiting.push(first);
      else if (last.retriesLeft > 0) waiting.push(nextAttempt(last, lost));
      else await activations.put({ ...last.facts, ...lost }).then(() => this.release(first));
    }
    for (const name of Object.keys(started)) {
      if (!(CALL + name.slice(STARTED.length) in calls)) await delivery.setNote(name);
    }
    return waiting.sort((one, other) => one.facts.acceptedAt - other.facts.acceptedAt);
  }
}

import { CallFacts, FwError, Invocation, keptRecord, type Outcome, outcomeOfFault } from "@fireworks/core";
import { type Store, withKeptInput } from "@fireworks/store";
import { nextAttempt } from "./attempts.ts";

/** The store's notes are named by one of these and the activation's id. This one holds the call's first attempt. */
const CALL = "accepted/";
/** This one holds the number of the last attempt that started. */
const STARTED = "started/";
/** This one holds the facts of a call whose caller is given its id before it has a record. It never runs again. */
const NAMED = "named/";

const lostWithPlatform = (facts: CallFacts): Outcome =>
  outcomeOfFault(facts, new FwError("INVOKER_LOST", "The platform ended while the call ran."));

/** The input follows on a line of its own, as it is: escaping megabytes of it would hold up other callers. */
const toNote = (invocation: Invocation): string =>
  `${JSON.stringify({ ...invocation, input: "" })}\n${invocation.input}`;

function fromNote(text: string): Invocation {
  const lineEnd = text.indexOf("\n");
  // Data format 1 has the input inside the first line.
  if (lineEnd < 0) return Invocation.parse(JSON.parse(text));
  return Invocation.parse({ ...JSON.parse(text.slice(0, lineEnd)), input: text.slice(lineEnd + 1) });
}

/**
 * Keeps accepted calls in the store until they have records, for a bus that ends with the process. It does for such a
 * bus what an invoker's topic does for a durable one.
 */
export class Outbox {
  readonly #store: Pick<Store, "activations" | "delivery" | "sealer">;

  constructor(store: Pick<Store, "activations" | "delivery" | "sealer">) {
    this.#store = store;
  }

  keep(invocation: Invocation): Promise<void> {
    return this.#store.delivery.setNote(CALL + invocation.facts.activationId, toNote(invocation));
  }

  /** Must be done before the attempt runs. */
  noteStarted({ facts }: Invocation): Promise<void> {
    return this.#store.delivery.setNote(STARTED + facts.activationId, String(facts.attempts));
  }

  /** Sees to it that the call gets a record, even if this process is lost. It is cheap enough for every web request. */
  noteNamed(facts: CallFacts): Promise<void> {
    return this.#store.delivery.setNoteQuickly(NAMED + facts.activationId, JSON.stringify(facts));
  }

  forgetNamed({ activationId }: CallFacts): Promise<void> {
    return this.#store.delivery.setNoteQuickly(NAMED + activationId);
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

  /** Rescues what an earlier process left: records the calls that were running, and returns those to run now. */
  async recover(): Promise<Invocation[]> {
    const { delivery } = this.#store;
    await Promise.all(Object.values(await delivery.notes(NAMED)).map((text) => this.#recordNamed(text)));
    const calls = await delivery.notes(CALL);
    const started = await delivery.notes(STARTED);
    const waiting: Invocation[] = [];
    for (const text of Object.values(calls)) {
      const first = fromNote(text);
      const attempts = Number(started[STARTED + first.facts.activationId] ?? 0);
      const due = await this.#rescue(first, attempts);
      if (due) waiting.push(due);
    }
    // A crash in the middle of `forget` leaves the note of a start without its call.
    for (const name of Object.keys(started)) {
      const activationId = name.slice(STARTED.length);
      if (!(CALL + activationId in calls)) await delivery.setNote(name);
    }
    return waiting.sort((one, other) => one.facts.acceptedAt - other.facts.acceptedAt);
  }

  /** If the call did get its own record, that one stands. */
  async #recordNamed(text: string): Promise<void> {
    const facts = CallFacts.parse(JSON.parse(text));
    await this.#store.activations.put(await keptRecord({ ...facts, ...lostWithPlatform(facts) }));
    await this.forgetNamed(facts);
  }

  /** `attempts` is how many had started. Returns the attempt that is due, or else leaves the call with a record. */
  async #rescue(first: Invocation, attempts: number): Promise<Invocation | undefined> {
    const isRecorded = await this.release(first);
    if (isRecorded) return undefined;
    if (attempts === 0) return first;

    const last = { ...first, facts: { ...first.facts, attempts }, retriesLeft: first.retriesLeft + 1 - attempts };
    const lost = lostWithPlatform(last.facts);
    if (last.retriesLeft > 0) return nextAttempt(last, lost);
    const record = await keptRecord({ ...last.facts, ...lost });
    await this.#store.activations.put(withKeptInput(this.#store.sealer, record, first.input));
    await this.release(first);
    return undefined;
  }
}

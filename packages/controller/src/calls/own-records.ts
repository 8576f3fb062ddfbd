import { createHash, randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import {
  type ActivationRecord,
  CallFacts,
  FwError,
  keptRecord,
  type Outcome,
  outcomeOfFault,
  retryUntilAborted,
  tryThenKeepTrying,
} from "@fireworks/core";
import { type Store, withKeptInput } from "@fireworks/store";
import type { Logger } from "pino";
import { z } from "zod";
import type { Roster } from "../cluster/roster.ts";

const OPEN = "open/";
const PLAN = "plan/";
const Note = z.object({ controllerId: z.string(), process: z.string(), facts: CallFacts });
type Note = z.infer<typeof Note>;
const NO_TIME = { queue: 0, network: 0, restore: 0, wake: 0, run: 0 };

export const newActivationId = (): string => randomUUID().replaceAll("-", "");

/** For a call that may be asked for twice, by any controller, and must be known for the same one. */
export const activationIdFor = (...purpose: (string | number)[]): string =>
  createHash("sha256").update(JSON.stringify(purpose)).digest("hex").slice(0, 32);

/** What another process needs in order to go on with a sequence. It is written again before each step. */
export const SequencePlan = z.object({
  /** Those that are left. The first may have begun, or even ended. */
  steps: z.array(z.object({ namespace: z.string(), name: z.string() })),
  input: z.string(),
  /** From the second step on: the sequence's own input, which its record keeps if it fails. */
  firstInput: z.string().optional(),
  /** Of the steps before those: their activations' ids, and the sum of their times. */
  logs: z.array(z.string()),
  duration: z.int(),
  depth: z.int(),
});
export type SequencePlan = z.infer<typeof SequencePlan>;

export interface LeftSequence {
  facts: CallFacts;
  plan: SequencePlan;
}

export function outcomeSince(start: number, ending: Pick<Outcome, "status" | "result"> & Partial<Outcome>): Outcome {
  return { logs: [], start, end: Date.now(), timing: { ...NO_TIME, run: Date.now() - start }, ...ending };
}

export interface OwnRecordsOptions {
  controllerId: string;
  store: Store;
  roster: Roster;
  log: Logger;
  onRecord(record: ActivationRecord): void;
}

/**
 * Writes the records of what a controller runs itself: sequences, built-in actions and the firings of triggers.
 * No journal holds such work, so a note in the store marks it as open until its record has been written. A sequence's
 * plan is a note of its own, since it may be large, and every controller lists the open work regularly.
 */
export class OwnRecords implements Disposable {
  readonly #options: OwnRecordsOptions;
  readonly #process = randomUUID();
  readonly #closed = new AbortController();
  /** The controllers that had open notes and were not in the roster, at the last look. */
  #absent = new Set<string>();

  constructor(options: OwnRecordsOptions) {
    this.#options = options;
    setMaxListeners(0, this.#closed.signal);
  }

  /** Notes the work in the store, so that it gets a record even if this controller is lost. With a plan, it goes on. */
  async begin(facts: CallFacts, plan?: SequencePlan): Promise<void> {
    const { store, controllerId } = this.#options;
    if (plan) await this.savePlan(facts, plan);
    const note = JSON.stringify({ controllerId, process: this.#process, facts });
    await store.delivery.setNote(OPEN + facts.activationId, note);
  }

  savePlan({ activationId }: CallFacts, plan: SequencePlan): Promise<void> {
    return this.#options.store.delivery.setNote(PLAN + activationId, JSON.stringify(plan));
  }

  find({ namespace, activationId }: CallFacts): Promise<ActivationRecord | undefined> {
    return this.#options.store.activations.get(namespace, activationId);
  }

  /** Resolves when the record is stored. If the store is away it resolves all the same, and the write is tried again. */
  async write(record: ActivationRecord, wasBegun: boolean, input = ""): Promise<ActivationRecord> {
    const { store, log, onRecord } = this.#options;
    const { signal } = this.#closed;
    const kept = withKeptInput(store.sealer, await keptRecord(record), input);
    onRecord(kept);
    const stored = tryThenKeepTrying(() => store.activations.put(kept), signal);
    const close = async (): Promise<void> => {
      await stored.done;
      if (wasBegun) await retryUntilAborted(() => this.#removeNotes(record), signal);
    };
    close().catch((err) => log.debug({ err }, "a record was left to the next controller"));
    await stored.firstTry;
    return record;
  }

  /**
   * Takes the work that nobody will finish: what an earlier process of this controller began, and what another
   * controller began that has been missing from the roster at two looks in a row. A sequence that has a plan is handed
   * to `resume`, and the rest is recorded as failed.
   */
  async takeAbandoned(resume: (left: LeftSequence) => void): Promise<void> {
    const { store, log } = this.#options;
    const abandoned = await this.#findAbandoned();
    // A sequence's built-in step has a note too, and must have its record before the sequence looks for that.
    const isSequence = ({ facts }: Note): number => Number(facts.kind === "sequence");
    for (const { facts, controllerId } of abandoned.sort((one, other) => isSequence(one) - isSequence(other))) {
      const [plan] = Object.values(await store.delivery.notes(PLAN + facts.activationId));
      if (plan) {
        log.info({ activationId: facts.activationId, from: controllerId }, "going on with a sequence");
        await this.begin(facts);
        resume({ facts, plan: SequencePlan.parse(JSON.parse(plan)) });
        continue;
      }
      const fault = new FwError("CONTROLLER_LOST", `The controller ${controllerId} was lost while this ran.`);
      await store.activations.put(await keptRecord({ ...facts, ...outcomeOfFault(facts, fault) }));
      await this.#removeNotes(facts);
    }
  }

  [Symbol.dispose](): void {
    this.#closed.abort();
  }

  /** Oldest first. */
  async #findAbandoned(): Promise<Note[]> {
    const { store, roster, controllerId } = this.#options;
    const notes = Object.values(await store.delivery.notes(OPEN)).map((text) => Note.parse(JSON.parse(text)));
    const wereAbsent = this.#absent;
    this.#absent = new Set(notes.map((note) => note.controllerId)).difference(new Set(roster.controllers));
    const abandoned = notes.filter((note) =>
      note.controllerId === controllerId
        ? note.process !== this.#process
        : this.#absent.has(note.controllerId) && wereAbsent.has(note.controllerId),
    );
    return abandoned.sort((one, other) => one.facts.acceptedAt - other.facts.acceptedAt);
  }

  /** In this order, a crash in between leaves a note that is found, and not a plan that nothing leads to. */
  async #removeNotes({ activationId, kind }: CallFacts): Promise<void> {
    const { delivery } = this.#options.store;
    if (kind === "sequence") await delivery.setNote(PLAN + activationId);
    await delivery.setNote(OPEN + activationId);
  }
}

import { randomUUID } from "node:crypto";
import {
  type ActivationRecord,
  CallFacts,
  FwError,
  keptRecord,
  type Outcome,
  outcomeOfFault,
  retryUntilAborted,
} from "@fireworks/core";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";
import { z } from "zod";
import type { Roster } from "../cluster/roster.ts";

const OPEN = "open/";
const Note = z.object({ controllerId: z.string(), process: z.string(), facts: CallFacts });
const NO_TIME = { queue: 0, network: 0, restore: 0, wake: 0, run: 0 };

export const newActivationId = (): string => randomUUID().replaceAll("-", "");

export function outcomeSince(start: number, ending: Pick<Outcome, "status" | "result"> & Partial<Outcome>): Outcome {
  return { logs: [], start, end: Date.now(), timing: { ...NO_TIME, run: Date.now() - start }, ...ending };
}

export interface OwnRecordsOptions {
  controllerId: string;
  store: Store;
  roster: Roster;
  log: Logger;
}

/**
 * Writes the records of what a controller runs itself: sequences, built-in actions and the firings of triggers.
 * No journal holds such work, so a note in the store marks it as open until its record has been written.
 */
export class OwnRecords implements Disposable {
  readonly #options: OwnRecordsOptions;
  readonly #process = randomUUID();
  readonly #closed = new AbortController();
  /** The controllers that had open notes and were not in the roster, at the last look. */
  #absent = new Set<string>();

  constructor(options: OwnRecordsOptions) {
    this.#options = options;
  }

  /** Notes the work in the store, so that it gets a record even if this controller is lost. */
  begin(facts: CallFacts): Promise<void> {
    const { store, controllerId } = this.#options;
    return store.delivery.setNote(
      OPEN + facts.activationId,
      JSON.stringify({ controllerId, process: this.#process, facts }),
    );
  }

  /** The caller does not wait for the write. */
  write(record: ActivationRecord, wasBegun: boolean): ActivationRecord {
    const { store, log } = this.#options;
    const save = async (): Promise<void> => {
      await store.activations.put(keptRecord(record));
      if (wasBegun) await store.delivery.setNote(OPEN + record.activationId);
    };
    retryUntilAborted(save, this.#closed.signal).catch((err) =>
      log.debug({ err }, "a record was left to the next controller"),
    );
    return record;
  }

  /**
   * Records as failed the work that nobody will finish: what an earlier process of this controller began, and what
   * another controller began that has been missing from the roster at two looks in a row.
   */
  async closeAbandoned(): Promise<void> {
    const { store, roster, controllerId } = this.#options;
    const absent = new Set<string>();
    for (const [name, text] of Object.entries(await store.delivery.notes(OPEN))) {
      const note = Note.parse(JSON.parse(text));
      if (!roster.controllers.includes(note.controllerId)) absent.add(note.controllerId);
      const isAbandoned =
        note.controllerId === controllerId
          ? note.process !== this.#process
          : absent.has(note.controllerId) && this.#absent.has(note.controllerId);
      if (!isAbandoned) continue;
      const fault = new FwError("CONTROLLER_LOST", `The controller ${note.controllerId} was lost while this ran.`);
      await store.activations.put(keptRecord({ ...note.facts, ...outcomeOfFault(note.facts, fault) }));
      await store.delivery.setNote(name);
    }
    this.#absent = absent;
  }

  [Symbol.dispose](): void {
    this.#closed.abort();
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { type ActivationRecord, type Ending, endingFor, FwError, type Outcome } from "@fireworks/core";
import type { Activation } from "../cluster/call-link.ts";
import type { Dispatcher, Reservation } from "../cluster/dispatcher.ts";
import { outcomeSince, type SequencePlan } from "./own-records.ts";
import type { Target } from "./targets.ts";

const OUTAGE_PAUSE_MS = 1000;

/** How far a sequence has got. */
export type SequenceProgress = Pick<SequencePlan, "input" | "firstInput" | "logs" | "duration"> & { steps: Target[] };

export interface SequenceOptions {
  dispatcher: Dispatcher;
  /** `index` counts from the sequence's first step. */
  beginStep(step: Target, index: number, input: string, reservation: Reservation | undefined): Activation;
  /**
   * For a stored sequence, whose steps are safe to begin twice. It waits out an outage, where a sequence whose caller
   * waits fails. Once `stopping` is aborted it rejects instead, and is left for whoever takes it up.
   */
  stored: { stopping: AbortSignal; save(progress: SequenceProgress): Promise<void> } | undefined;
}

/** Whether the platform cannot take a call now, and later will. */
export function isOutage(thrown: unknown): boolean {
  const { status, code } = FwError.from(thrown);
  return status === 503 || code === "DISK_FULL";
}

/** One run of a sequence. Each step gets the last one's result. While it runs, the next step's clone is restored. */
export class SequenceRun {
  readonly #options: SequenceOptions;
  /** For the next step that will be begun. */
  #reservation: Reservation | undefined;

  constructor(options: SequenceOptions) {
    this.#options = options;
  }

  async run(from: SequenceProgress, start: number): Promise<Outcome> {
    // As in OpenWhisk, the logs of a sequence are the ids of its steps' activations.
    const logs = [...from.logs];
    let { duration } = from;
    let ending: Ending = { status: "success", result: from.input };
    try {
      for (const [index, step] of from.steps.entries()) {
        const progress = { steps: from.steps.slice(index), input: ending.result, logs, duration };
        const record = await this.#runStep(step, progress, index === 0);
        logs.push(record.activationId);
        duration += record.end - record.start;
        const { status, result, failure, isErrorReturned } = record;
        ending = { status, result, failure, isErrorReturned };
        if (status !== "success") break;
      }
    } catch (error) {
      if (this.#options.stored && isOutage(error)) throw error;
      ending = endingFor(FwError.from(error));
    } finally {
      this.#giveBackReservation();
    }
    return outcomeSince(start, { ...ending, logs, duration });
  }

  async #runStep(step: Target, progress: SequenceProgress, isSaved: boolean): Promise<ActivationRecord> {
    const { beginStep, stored } = this.#options;
    for (;;) {
      try {
        // The steps' records would tell how far it has got, but those may be swept while the sequence still runs.
        if (stored && !isSaved) await stored.save(progress);
        const activation = beginStep(step, progress.logs.length, progress.input, this.#reservation);
        this.#reservation = this.#reserve(progress.steps[1], step);
        return await activation.record;
      } catch (error) {
        if (!stored || stored.stopping.aborted || !isOutage(error)) throw error;
      }
      this.#giveBackReservation();
      // A stop cuts the pause short, and the next try then fails at once or goes on.
      await sleep(OUTAGE_PAUSE_MS, undefined, { signal: stored.stopping }).catch(() => {});
    }
  }

  #reserve(next: Target | undefined, current: Target): Reservation | undefined {
    if (next?.type !== "function") return undefined;
    const { version } = next.action.release;
    const getsThisClone = current.type === "function" && current.action === next.action && !version.fresh;
    return getsThisClone ? undefined : this.#options.dispatcher.reserve(version);
  }

  #giveBackReservation(): void {
    this.#reservation?.sent();
    this.#reservation = undefined;
  }
}

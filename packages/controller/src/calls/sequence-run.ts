import { setTimeout as sleep } from "node:timers/promises";
import { type ActivationRecord, type Ending, endingFor, FwError, type Outcome } from "@fireworks/core";
import type { Activation } from "../cluster/call-link.ts";
import type { Dispatcher, Reservation } from "../cluster/dispatcher.ts";
import { outcomeSince } from "./own-records.ts";
import type { Target } from "./targets.ts";

const OUTAGE_PAUSE_MS = 1000;

export interface SequenceOptions {
  steps: Target[];
  dispatcher: Dispatcher;
  beginStep(step: Target, index: number, input: string, reservation: Reservation | undefined): Activation;
  /**
   * Given for a stored sequence, whose steps are safe to begin twice. It waits out an outage, where a sequence whose
   * caller waits fails. Once this is aborted it rejects instead, and is left for whoever takes it up.
   */
  stopping: AbortSignal | undefined;
}

/** Whether the platform cannot take a call now, and later will. */
export function isOutage(thrown: unknown): boolean {
  const { status, code } = FwError.from(thrown);
  return status === 503 || code === "DISK_FULL";
}

/** One run of a sequence. Each step gets the last one's result. While it runs, the next step's clone is restored. */
export class SequenceRun {
  readonly #options: SequenceOptions;
  /** As in OpenWhisk, the logs of a sequence are the ids of its steps' activations. */
  readonly #logs: string[] = [];
  /** For the next step that will be begun. */
  #reservation: Reservation | undefined;

  constructor(options: SequenceOptions) {
    this.#options = options;
  }

  async run(input: string, start: number): Promise<Outcome> {
    const { steps, stopping } = this.#options;
    let ending: Ending = { status: "success", result: input };
    let duration = 0;
    try {
      for (const [index, step] of steps.entries()) {
        const record = await this.#runStep(step, index, ending.result);
        duration += record.end - record.start;
        const { status, result, failure, isErrorReturned } = record;
        ending = { status, result, failure, isErrorReturned };
        if (status !== "success") break;
      }
    } catch (error) {
      if (stopping && isOutage(error)) throw error;
      ending = endingFor(FwError.from(error));
    } finally {
      this.#giveBackReservation();
    }
    return outcomeSince(start, { ...ending, logs: this.#logs, duration });
  }

  async #runStep(step: Target, index: number, input: string): Promise<ActivationRecord> {
    const { steps, beginStep, stopping } = this.#options;
    for (;;) {
      try {
        const activation = beginStep(step, index, input, this.#reservation);
        this.#reservation = this.#reserve(steps[index + 1], step);
        this.#logs[index] = activation.id;
        return await activation.record;
      } catch (error) {
        if (!stopping || stopping.aborted || !isOutage(error)) throw error;
      }
      this.#giveBackReservation();
      // A stop cuts the pause short, and the next try then fails at once or goes on.
      await sleep(OUTAGE_PAUSE_MS, undefined, { signal: stopping }).catch(() => {});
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

import { type FwError, withDeadline } from "@fireworks/core";
import type { LogBuffer, Reply } from "@fireworks/sandbox";

export type Result = Reply<"result">;

/** One call in a clone, from its start to its result. */
export class OpenCall {
  readonly id: string;
  /** Takes the parts of a streamed response. If it throws, the call fails. */
  onPart: ((kind: Reply<"part">["kind"], data: string) => void) | undefined;
  /** Called when the call has been seen to wait for something. */
  onWaiting: () => void;
  onFailure: ((error: FwError) => void) | undefined;
  /** Called when the clone is being replaced. */
  onDrain: (() => void) | undefined;
  /** What its agent has marked as its own. */
  logs: LogBuffer | undefined;
  /** Whether all that it left running has ended already. */
  isIdle = false;
  #ending: Result | FwError | undefined;
  #onEnding: (() => void) | undefined;

  constructor(id: string, onWaiting: () => void) {
    this.id = id;
    this.onWaiting = onWaiting;
  }

  get hasEnded(): boolean {
    return this.#ending !== undefined;
  }

  /** The first ending stands. */
  end(ending: Result | FwError): void {
    if (this.#ending) return;
    this.#ending = ending;
    if (ending instanceof Error) this.onFailure?.(ending);
    this.#onEnding?.();
  }

  /** It may be waited for again after a deadline has passed. */
  async result(ms: number, overrun: () => Error): Promise<Result> {
    if (!this.#ending) {
      const ended = new Promise<void>((resolve) => {
        this.#onEnding = resolve;
      });
      await withDeadline(ended, ms, overrun);
    }
    if (this.#ending instanceof Error) throw this.#ending;
    return this.#ending as Result;
  }
}

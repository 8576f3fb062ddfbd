import type { ActivationRecord, Invocation, ToInvoker } from "@fireworks/core";

/** A call that has been written to the topic, and has not been settled. */
export interface OpenCall {
  position: number;
  invocation: Invocation;
  started: boolean;
  record?: ActivationRecord;
}

/**
 * What an invoker's topic says about its calls. It depends on the messages alone, so every reader of the topic comes
 * to the same view. The header of journal.ts says what the messages mean.
 */
export class Ledger {
  readonly #open = new Map<number, OpenCall>();
  /**
   * A reader that starts at a checkpoint cannot tell whether the invoker owns the calls there, and assumes that it
   * does. If it does not, the next `joined` or `fenced` frees them all the same.
   */
  #isOwned = true;

  /** Returns the calls that this message leaves with no owner. */
  apply(message: ToInvoker, position: number): OpenCall[] {
    switch (message.type) {
      case "invoke": {
        const call = { position, invocation: message, started: false };
        if (!this.#isOwned) return [call];
        this.#open.set(position, call);
        return [];
      }
      case "started": {
        const call = this.#open.get(message.call);
        if (call) call.started = true;
        return [];
      }
      case "finished": {
        const call = this.#open.get(message.call);
        if (call) call.record = message.record;
        return [];
      }
      case "settled":
        for (const call of message.calls) this.forget(call);
        return [];
      case "joined":
      case "fenced": {
        const orphans = [...this.#open.values()];
        this.#open.clear();
        this.#isOwned = message.type === "joined";
        return orphans;
      }
      default:
        return [];
    }
  }

  forget(position: number): void {
    this.#open.delete(position);
  }

  /** The position of the oldest open call. */
  get oldest(): number | undefined {
    return this.#open.keys().next().value;
  }
}

import type { ActivationRecord, Invocation, ToInvoker } from "@fireworks/core";

export interface OpenCall {
  position: number;
  invocation: Invocation;
  started: boolean;
  record?: ActivationRecord;
}

/**
 * What an invoker's topic says about its calls. Every reader of the topic comes to the same view.
 *
 * The invoker owns the calls between its `joined` and the next `joined` or `fenced`. It runs one only after reading
 * back its own `started` within that span. So when the span ends, a call with no `started` has not run and never will,
 * whatever has become of the invoker, and no clock or timeout decides that.
 */
export class Ledger {
  readonly #open = new Map<number, OpenCall>();
  /** A reader that starts in mid-topic takes the calls for owned. If they are not, the next span's start frees them. */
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
      case "started":
      case "finished": {
        const call = this.#open.get(message.call);
        if (call) Object.assign(call, message.type === "started" ? { started: true } : { record: message.record });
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

  get oldest(): number | undefined {
    return this.#open.keys().next().value;
  }
}

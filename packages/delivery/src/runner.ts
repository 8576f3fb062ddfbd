import type { HostState, Invocation, InvokerCommand, Outcome } from "@fireworks/core";

export interface Run {
  outcome: Outcome;
  /** The call's own pool, as it will be once the call has let go of its clone. */
  state: HostState;
  /** Output of work that the call left running, when that has ended. */
  lateLogs: Promise<string[]>;
}

/** A call that was taken out of the queue for another invoker. It has not asked to start here, and never will. */
export interface Withdrawal {
  to: string;
  /** How long it has waited for a clone, here and on earlier invokers. */
  waitedMs: number;
}

/** The part of an invoker that runs functions. */
export interface Runner {
  /** Asks `mayStart` just before it runs or refuses the call, and returns nothing if the answer is no. Never rejects. */
  run(invocation: Invocation, mayStart: () => Promise<boolean>): Promise<Run | Withdrawal | undefined>;
  obey(command: InvokerCommand): void;
  state(): HostState;
}

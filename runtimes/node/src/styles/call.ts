import type { AgentMessage, AgentRequest, Thrown } from "@fireworks/core";
import { logThrown, messageOf } from "../failures.ts";

export type Invoke = Extract<AgentRequest, { type: "invoke" }>;
export type Status = Extract<AgentMessage, { type: "result" }>["status"];

export interface Outcome {
  status: Status;
  value?: unknown;
  /** The function returned its `{error}`, and did not throw. */
  isErrorReturned?: true;
  thrown?: Thrown;
}

/** One invocation, as a style sees it. The first outcome given to `settle` stands. */
export interface Call {
  request: Invoke;
  /** Whether other calls may run beside it. */
  isShared: boolean;
  settle(outcome: Outcome): void;
  sendPart(kind: "head" | "chunk", data: string): void;
  /** Calls back if all work ends with the call unsettled. `isCertain` is false if something unwatched might settle it. */
  whenIdle(callback: (isCertain: boolean) => void): void;
}

/** Calls the user's entry in one style. What it throws is the developer's error. */
export type Caller = (input: unknown, call: Call) => void;

export type UserHandler = (this: unknown, ...args: unknown[]) => unknown;

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

export function failed(status: Status, thrown: unknown): Outcome {
  logThrown(thrown);
  return { status, value: { error: messageOf(thrown) } };
}

import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { FwError, LIMITS, type Outcome } from "@fireworks/core";
import type { ActivationRecord, ActivationStore } from "@fireworks/store";
import type { Logger } from "pino";
import type { Action, Catalog } from "./catalog.ts";
import type { InvokerLink } from "./invoker-link.ts";
import type { Keyring } from "./keyring.ts";

const MAX_RETRY_PAUSE_MS = 60_000;

export interface ActivatorOptions {
  link: InvokerLink;
  catalog: Catalog;
  keyring: Keyring;
  records: ActivationStore;
  log: Logger;
  /** The pause before the first retry. It doubles with each one. */
  retryPauseMs: number;
}

export interface Activation {
  id: string;
  /** Never rejects: a fault of the platform ends in a record too. */
  record: Promise<ActivationRecord>;
}

/** A retry runs on whichever version is live by then, so the input is made afresh for each attempt. */
export type InputMaker = (action: Action) => string;

interface OpenCall {
  id: string;
  acceptedAt: number;
  /** Of all attempts so far. */
  logs: string[];
}

/** Runs calls, and gives each accepted one exactly one activation record. */
export class Activator {
  readonly #options: ActivatorOptions;
  readonly #open = new Map<string, { call: OpenCall; record: Promise<ActivationRecord> }>();
  readonly #retrying = new AbortController();

  constructor(options: ActivatorOptions) {
    this.#options = options;
    setMaxListeners(0, this.#retrying.signal);
    options.link.onLateLogs = (id, logs) => this.#appendLogs(id, logs);
  }

  /** For a caller that waits. It is never retried. */
  call(action: Action, makeInput: InputMaker): Activation {
    return this.#start(action, makeInput, 0);
  }

  /** For a caller that will not hear of a later refusal, so a full queue refuses it now. */
  enqueue(action: Action, makeInput: InputMaker): Activation {
    if (this.#open.size >= LIMITS.queueLength) {
      throw new FwError("OVERLOADED", `${LIMITS.queueLength} calls are already waiting or running.`);
    }
    return this.#start(action, makeInput, action.definition.options.retries);
  }

  /** Calls that wait for a retry are recorded as their last attempt ended. */
  stopRetrying(): void {
    this.#retrying.abort();
  }

  /** Resolves when every call accepted so far has its record. */
  async settled(): Promise<void> {
    await Promise.all([...this.#open.values()].map(({ record }) => record));
  }

  #start(action: Action, makeInput: InputMaker, retries: number): Activation {
    const input = makeInput(action);
    const call: OpenCall = { id: randomUUID().replaceAll("-", ""), acceptedAt: Date.now(), logs: [] };
    const record = this.#run(call, action, input, makeInput, retries);
    this.#open.set(call.id, { call, record });
    return { id: call.id, record };
  }

  async #run(call: OpenCall, first: Action, input: string, makeInput: InputMaker, retries: number) {
    let action = first;
    let outcome = await this.#attempt(call, action, () => input);
    let attempts = 1;
    while (outcome.status !== "success" && attempts <= retries && (await this.#pauseAfter(attempts))) {
      const live = this.#options.catalog.find(first.release.version);
      if (!live) break;
      action = live;
      outcome = await this.#attempt(call, action, makeInput);
      attempts++;
    }
    const { namespace, name, version, timeoutMs, size } = action.release.version;
    const record: ActivationRecord = {
      ...outcome,
      ...{ activationId: call.id, acceptedAt: call.acceptedAt, logs: call.logs, attempts },
      ...{ namespace, name, version, timeoutMs, memoryMb: size.memoryMb, kind: action.definition.kind },
    };
    this.#watchWrite(call.id, this.#options.records.put(record));
    this.#open.delete(call.id);
    return record;
  }

  async #attempt(call: OpenCall, action: Action, makeInput: InputMaker): Promise<Outcome> {
    const { version } = action.release;
    const acceptedAt = Date.now();
    const earlierLines = call.logs.length;
    try {
      const env = this.#variablesFor(action);
      const input = makeInput(action);
      const outcome = await this.#options.link.invoke({ version, activationId: call.id, input, env, acceptedAt });
      // Late logs can arrive in the same delivery as the outcome, and so be here first.
      call.logs = [...call.logs.slice(0, earlierLines), ...outcome.logs, ...call.logs.slice(earlierLines)];
      return outcome;
    } catch (thrown) {
      this.#options.log.error({ err: thrown, activationId: call.id }, "a call got no outcome from the invoker");
      return outcomeOfFault(FwError.from(thrown), acceptedAt);
    }
  }

  #variablesFor({ definition, release }: Action): Record<string, string> {
    const wantsKey = definition.annotations.some(({ key, value }) => key === "provide-api-key" && value);
    return wantsKey ? { __OW_API_KEY: this.#options.keyring.keyOf(release.version.namespace) } : {};
  }

  /** False if the platform began to stop meanwhile. */
  #pauseAfter(attempts: number): Promise<boolean> {
    const ms = Math.min(this.#options.retryPauseMs * 2 ** (attempts - 1), MAX_RETRY_PAUSE_MS);
    return sleep(ms, true, { signal: this.#retrying.signal }).catch(() => false);
  }

  #appendLogs(id: string, logs: string[]): void {
    const call = this.#open.get(id)?.call;
    if (call) call.logs = call.logs.concat(logs);
    else this.#watchWrite(id, this.#options.records.appendLogs(id, logs));
  }

  #watchWrite(activationId: string, write: Promise<void>): void {
    write.catch((err) => this.#options.log.error({ err, activationId }, "an activation record was not stored"));
  }
}

function outcomeOfFault(error: FwError, acceptedAt: number): Outcome {
  const now = Date.now();
  return {
    status: "whisk internal error",
    result: JSON.stringify({ error: error.message }),
    failure: error.toFailure(),
    logs: [],
    start: now,
    end: now,
    timing: { queue: now - acceptedAt, network: 0, restore: 0, wake: 0, run: 0 },
  };
}

import { randomUUID } from "node:crypto";
import { FwError, LIMITS } from "@fireworks/core";
import type { Action } from "./catalog.ts";
import type { Activation, InvokerLink } from "./cluster/invoker-link.ts";
import type { Keyring } from "./keyring.ts";

/** Turns requests into calls. What becomes of a call does not depend on this process; it only waits for the result. */
export class Activator {
  readonly #link: InvokerLink;
  readonly #keyring: Keyring;
  readonly #open = new Set<Promise<unknown>>();

  constructor(link: InvokerLink, keyring: Keyring) {
    this.#link = link;
    this.#keyring = keyring;
  }

  /** For a caller that waits. It is never retried. */
  call(action: Action, input: string): Activation {
    return this.#start(action, input, 0);
  }

  /** For a caller that will not hear of a later refusal, so a full queue refuses it now. */
  enqueue(action: Action, input: string): Activation {
    if (this.#open.size >= LIMITS.queueLength) {
      throw new FwError("OVERLOADED", `${LIMITS.queueLength} calls are already waiting or running.`);
    }
    return this.#start(action, input, action.definition.options.retries);
  }

  /** Resolves when every call accepted so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#open);
  }

  #start({ release, definition }: Action, input: string, retriesLeft: number): Activation {
    const { id: versionId, namespace, name, version, timeoutMs, size } = release.version;
    const facts = {
      ...{ activationId: randomUUID().replaceAll("-", ""), acceptedAt: Date.now(), attempts: 1 },
      ...{ namespace, name, version, timeoutMs, memoryMb: size.memoryMb, kind: definition.kind },
    };
    const wantsKey = definition.annotations.some(({ key, value }) => key === "provide-api-key" && value);
    const env: Record<string, string> = wantsKey ? { __OW_API_KEY: this.#keyring.keyOf(namespace) } : {};
    const activation = this.#link.invoke({ facts, versionId, input, env, retriesLeft });
    const ended: Promise<unknown> = activation.record.catch(() => {}).then(() => this.#open.delete(ended));
    this.#open.add(ended);
    return activation;
  }
}

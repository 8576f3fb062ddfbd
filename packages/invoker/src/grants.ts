import { type FunctionVersion, isGranted, OPERATOR_NAMESPACE } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import { z } from "zod";

const Granted = z.object({ allow: z.array(z.string()) });

/** What the operator lets each namespace reach now, which may be less than when its functions were deployed. */
export class Grants {
  readonly #store: Pick<Store, "entities">;
  #allowed = new Map<string, string[]>();

  constructor(store: Pick<Store, "entities">) {
    this.#store = store;
  }

  async refresh(): Promise<void> {
    const grants = (await this.#store.entities.list()).filter(({ kind }) => kind === "grants");
    this.#allowed = new Map(
      grants.map(({ namespace, document }) => [namespace, Granted.parse(JSON.parse(document)).allow]),
    );
  }

  /** Those of the version's rules that still stand. */
  allowOf({ namespace, allow }: FunctionVersion): string[] {
    if (namespace === OPERATOR_NAMESPACE) return allow;
    return allow.filter((rule) => isGranted(rule, this.#allowed.get(namespace) ?? []));
  }
}

import { type CallFacts, type FunctionVersion, isGranted, namespaceDeleted, OPERATOR_NAMESPACE } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import { z } from "zod";

const Granted = z.object({ allow: z.array(z.string()), createdAt: z.int().optional() });

/** What the operator lets each namespace reach now, which may be less than when its functions were deployed. */
export class Grants {
  readonly #store: Pick<Store, "entities">;
  #granted = new Map<string, z.infer<typeof Granted>>();

  constructor(store: Pick<Store, "entities">) {
    this.#store = store;
  }

  async refresh(): Promise<void> {
    const grants = (await this.#store.entities.list()).filter(({ kind }) => kind === "grants");
    this.#granted = new Map(grants.map(({ namespace, document }) => [namespace, Granted.parse(JSON.parse(document))]));
  }

  /** Those of the version's rules that still stand. */
  allowOf({ namespace, allow }: FunctionVersion): string[] {
    if (namespace === OPERATOR_NAMESPACE) return allow;
    return allow.filter((rule) => isGranted(rule, this.#granted.get(namespace)?.allow ?? []));
  }

  /** Refuses a call that an earlier namespace of this name has left, which would get the present one's secrets. */
  admit({ namespace, acceptedAt }: CallFacts): void {
    if (acceptedAt < (this.#granted.get(namespace)?.createdAt ?? 0)) throw namespaceDeleted();
  }
}

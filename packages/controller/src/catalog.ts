import { FwError, parseExactJson } from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import type { ActionDefinition } from "./action-definition.ts";
import { Keyring } from "./keyring.ts";

export interface ActionName {
  namespace: string;
  name: string;
}

export interface Action {
  release: Release;
  definition: ActionDefinition;
}

export const pathOf = ({ namespace, name }: ActionName): string => `${namespace}/${name}`;

export function toAction(release: Release): Action {
  return { release, definition: parseExactJson(release.definition) as ActionDefinition };
}

/** This controller's copy of the keys and of which versions are live, so that a call needs no read of the store. */
export class Catalog {
  readonly keyring = new Keyring();
  readonly #store: Store;
  #live = new Map<string, Action>();
  #revision: string | undefined;
  /** Why the copy, known to be out of date, could not be renewed. */
  #fault: unknown;
  #lastStep: Promise<unknown> = Promise.resolve();

  constructor(store: Store) {
    this.#store = store;
  }

  get size(): number {
    return this.#live.size;
  }

  find(name: ActionName): Action | undefined {
    if (this.#fault) throw this.#fault;
    return this.#live.get(pathOf(name));
  }

  get(name: ActionName): Action {
    const action = this.find(name);
    if (!action) throw new FwError("NOT_FOUND", `There is no function named "${name.name}".`);
    return action;
  }

  /** Takes in what other processes have changed. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      const revision = await this.#store.revision();
      if (revision !== this.#revision) {
        const [live, namespaces] = await Promise.all([this.#store.releases.listLive(), this.#store.namespaces.list()]);
        this.#live = new Map(live.map((release) => [pathOf(release.version), toAction(release)]));
        this.keyring.replace(namespaces);
        this.#revision = revision;
      }
      this.#fault = undefined;
    });
  }

  /** For when something has certainly changed. If it cannot be read, calls are refused rather than run on old code. */
  async catchUp(): Promise<void> {
    await this.refresh().catch((error) => {
      this.#fault = error;
      throw error;
    });
  }

  makeLive(action: Action): Promise<void> {
    return this.#inTurn(async () => {
      await this.#store.releases.makeLive(action.release);
      this.#live.set(pathOf(action.release.version), action);
    });
  }

  remove(name: ActionName): Promise<void> {
    return this.#inTurn(async () => {
      await this.#store.releases.remove(name.namespace, name.name);
      this.#live.delete(pathOf(name));
    });
  }

  /** A listing that was read before a change must not be applied after it. */
  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#lastStep.then(step);
    this.#lastStep = done.catch(() => {});
    return done;
  }
}

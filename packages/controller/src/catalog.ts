import { FwError, parseExactJson } from "@fireworks/core";
import type { Release, ReleaseStore } from "@fireworks/store";
import type { ActionDefinition } from "./action-definition.ts";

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

/** Which version of each function is live. Every change goes through here, so a call needs no read of the store. */
export class Catalog {
  readonly #releases: ReleaseStore;
  readonly #live: Map<string, Action>;

  private constructor(releases: ReleaseStore, live: Release[]) {
    this.#releases = releases;
    this.#live = new Map(live.map((release) => [pathOf(release.version), toAction(release)]));
  }

  static async load(releases: ReleaseStore): Promise<Catalog> {
    return new Catalog(releases, await releases.listLive());
  }

  get size(): number {
    return this.#live.size;
  }

  find(name: ActionName): Action | undefined {
    return this.#live.get(pathOf(name));
  }

  get(name: ActionName): Action {
    const action = this.find(name);
    if (!action) throw new FwError("NOT_FOUND", `There is no function named "${name.name}".`);
    return action;
  }

  async makeLive(action: Action): Promise<void> {
    await this.#releases.makeLive(action.release);
    this.#live.set(pathOf(action.release.version), action);
  }

  async remove(name: ActionName): Promise<void> {
    await this.#releases.remove(name.namespace, name.name);
    this.#live.delete(pathOf(name));
  }
}

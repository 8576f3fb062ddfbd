import { EntityName, FwError, LIMITS } from "@fireworks/core";
import type { Catalog } from "./catalog.ts";
import type { Roster } from "./cluster/roster.ts";
import { type Entities, type FullName, type Kind, packageOf, pathOf } from "./entities/schemas.ts";
import { validate } from "./validation.ts";

/** Changes that may run or wait at once. Each holds its request in memory. */
export const MAX_OPEN_CHANGES = 64;

type Sort = "action" | "package" | "trigger" | "rule";

/** The way to change the catalog: changes to one name run in order of arrival, and every controller then serves them. */
export class Changes {
  readonly #catalog: Catalog;
  readonly #roster: Roster;
  readonly #last = new Map<string, Promise<unknown>>();
  #open = 0;

  constructor(catalog: Catalog, roster: Roster) {
    this.#catalog = catalog;
    this.#roster = roster;
  }

  async inTurn<Result>(name: FullName, change: () => Promise<Result>): Promise<Result> {
    if (this.#open >= MAX_OPEN_CHANGES)
      throw new FwError("OVERLOADED", `${MAX_OPEN_CHANGES} deploys are already under way.`);
    const path = pathOf(name);
    const result = (this.#last.get(path) ?? Promise.resolve()).then(() => this.#catalog.refresh()).then(change);
    const ended = result.catch(() => {});
    this.#last.set(path, ended);
    this.#open++;
    try {
      return await result;
    } finally {
      this.#open--;
      if (this.#last.get(path) === ended) this.#last.delete(path);
    }
  }

  /** Actions, packages, triggers and rules share their names. Refuses one that cannot be written as this sort. */
  checkName(sort: Sort, name: FullName, overwrite: boolean): void {
    const parts = name.name.split("/");
    for (const part of parts) validate(EntityName, part, `The name "${part}"`);
    if (parts.length > (sort === "action" ? 2 : 1))
      throw new FwError("BAD_REQUEST", `A ${sort} cannot be named "${name.name}".`);
    const { entities } = this.#catalog;
    const parent = packageOf(name);
    if (parent && entities.get("package", parent).binding) {
      throw new FwError("BAD_REQUEST", `"${parent.name}" is a binding, which holds no actions of its own.`);
    }
    const isAction = this.#catalog.find(name) ?? entities.find("sequence", name);
    const holder = isAction
      ? "action"
      : (["package", "trigger", "rule"] as const).find((kind) => entities.find(kind, name));
    if (holder && (holder !== sort || !overwrite))
      throw new FwError("CONFLICT", `The ${holder} "${name.name}" already exists.`);
  }

  async put<Of extends Kind>(kind: Of, entity: Entities[Of]): Promise<Entities[Of]> {
    const { entities } = this.#catalog;
    const limit = kind === "feed" ? LIMITS.feeds : LIMITS.entities;
    if (!entities.find(kind, entity) && entities.list(kind, entity.namespace).length >= limit) {
      throw new FwError("TOO_LARGE", `A namespace may have ${limit} of the kind "${kind}".`);
    }
    await this.#catalog.putEntity(kind, entity);
    await this.spread();
    return entity;
  }

  async remove(kind: Kind, name: FullName): Promise<void> {
    if (!this.#catalog.entities.find(kind, name)) return;
    await this.#catalog.removeEntity(kind, name);
    await this.spread();
  }

  spread(): Promise<void> {
    return this.#roster.spreadChange();
  }

  /** Resolves when every change begun so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#last.values());
  }
}

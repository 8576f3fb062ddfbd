import { EntityName, FwError, LIMITS } from "@fireworks/core";
import pLimit, { type LimitFunction } from "p-limit";
import type { Catalog } from "./catalog.ts";
import type { Roster } from "./cluster/roster.ts";
import { type Entities, type FullName, type Kind, packageOf, pathOf } from "./entities/schemas.ts";
import { validate } from "./validation.ts";

/** One namespace's changes that may run or wait at once. Each holds its request in memory. */
export const MAX_OPEN_CHANGES = 64;

const LOWER_LIMITS: Partial<Record<Kind, number>> = { feed: LIMITS.feeds, key: LIMITS.keys };

/** The kinds of thing that share one space of names. An action is a function or a sequence. */
type NamedKind = "action" | "package" | "trigger" | "rule";

/** The changes to one name that run or wait. */
interface Queue {
  inTurn: LimitFunction;
  length: number;
}

/** The way to change the catalog: changes to one name run in order of arrival, and every controller then serves them. */
export class Changes {
  readonly #catalog: Catalog;
  readonly #roster: Roster;
  /** By path. */
  readonly #queues = new Map<string, Queue>();
  /** By namespace, so that one whose builds are slow keeps no other from deploying. */
  readonly #open = new Map<string, number>();

  constructor(catalog: Catalog, roster: Roster) {
    this.#catalog = catalog;
    this.#roster = roster;
  }

  async inTurn<Result>(name: FullName, change: () => Promise<Result>): Promise<Result> {
    if ((this.#open.get(name.namespace) ?? 0) >= MAX_OPEN_CHANGES) {
      throw new FwError("OVERLOADED", `${MAX_OPEN_CHANGES} deploys of this namespace are already under way.`);
    }
    const path = pathOf(name);
    const queue = this.#queues.get(path) ?? { inTurn: pLimit(1), length: 0 };
    this.#queues.set(path, queue);
    queue.length++;
    this.#countOpen(name.namespace, 1);
    try {
      return await queue.inTurn(async () => {
        await this.#catalog.refresh();
        return change();
      });
    } finally {
      this.#countOpen(name.namespace, -1);
      queue.length--;
      if (queue.length === 0) this.#queues.delete(path);
    }
  }

  #countOpen(namespace: string, change: 1 | -1): void {
    const open = (this.#open.get(namespace) ?? 0) + change;
    if (open > 0) this.#open.set(namespace, open);
    else this.#open.delete(namespace);
  }

  /** Refuses a name that is not valid for this kind, or that is taken. */
  checkName(kind: NamedKind, name: FullName, overwrite: boolean): void {
    const parts = name.name.split("/");
    for (const part of parts) validate(EntityName, part, `The name "${part}"`);
    const maxParts = kind === "action" ? 2 : 1;
    if (parts.length > maxParts) throw new FwError("BAD_REQUEST", `A ${kind} cannot be named "${name.name}".`);
    const { entities } = this.#catalog;
    const parent = packageOf(name);
    if (parent && entities.get("package", parent).binding) {
      throw new FwError("BAD_REQUEST", `"${parent.name}" is a binding, which holds no actions of its own.`);
    }
    const holder = this.#kindNamed(name);
    if (holder && (holder !== kind || !overwrite)) {
      throw new FwError("CONFLICT", `The ${holder} "${name.name}" already exists.`);
    }
  }

  #kindNamed(name: FullName): NamedKind | undefined {
    const { entities } = this.#catalog;
    if (this.#catalog.find(name) || entities.find("sequence", name)) return "action";
    return (["package", "trigger", "rule"] as const).find((kind) => entities.find(kind, name));
  }

  async put<Of extends Kind>(kind: Of, entity: Entities[Of]): Promise<Entities[Of]> {
    const { entities } = this.#catalog;
    const limit = LOWER_LIMITS[kind] ?? LIMITS.entities;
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

  /** Resolves when the other controllers serve what is in the store. */
  spread(): Promise<void> {
    return this.#roster.spreadChange();
  }

  /** Resolves when every change begun so far has ended. */
  async settled(): Promise<void> {
    const queues = [...this.#queues.values()];
    await Promise.all(queues.map(({ inTurn }) => inTurn(() => {})));
  }
}

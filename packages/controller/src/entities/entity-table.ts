import { FwError, parseStoredJson } from "@fireworks/core";
import type { Entity } from "@fireworks/store";
import { type Entities, type FullName, type Kind, pathOf } from "./schemas.ts";

/** Entities in memory, by kind and name. */
export class EntityTable {
  readonly #byKind = new Map<string, Map<string, FullName>>();

  constructor(stored: Entity[] = []) {
    for (const { kind, document } of stored) this.set(kind as Kind, parseStoredJson(document) as Entities[Kind]);
  }

  find<Of extends Kind>(kind: Of, name: FullName): Entities[Of] | undefined {
    return this.#byKind.get(kind)?.get(pathOf(name)) as Entities[Of] | undefined;
  }

  get<Of extends Kind>(kind: Of, name: FullName): Entities[Of] {
    const entity = this.find(kind, name);
    if (entity) return entity;
    throw new FwError("NOT_FOUND", `There is no ${kind} named "${name.name}".`, {
      remedy: "Check the name, or create it.",
    });
  }

  /** Of every namespace, if none is given. */
  list<Of extends Kind>(kind: Of, namespace?: string): Entities[Of][] {
    const all = [...(this.#byKind.get(kind)?.values() ?? [])] as Entities[Of][];
    return namespace === undefined ? all : all.filter((entity) => entity.namespace === namespace);
  }

  set<Of extends Kind>(kind: Of, entity: Entities[Of]): void {
    this.#byKind.set(kind, (this.#byKind.get(kind) ?? new Map()).set(pathOf(entity), entity));
  }

  delete(kind: Kind, name: FullName): void {
    this.#byKind.get(kind)?.delete(pathOf(name));
  }
}

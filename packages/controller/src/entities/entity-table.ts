import { FwError, giveWayNowAndThen } from "@fireworks/core";
import type { Entity } from "@fireworks/store";
import { parseStoredDefinition } from "./outlines.ts";
import { type Entities, type FullName, type Kind, pathOf } from "./schemas.ts";

/** Entities in memory, by kind and name. */
export class EntityTable {
  readonly #byKind = new Map<string, Map<string, FullName>>();
  /** The length of each one's stored text. */
  readonly #bytes = new WeakMap<FullName, number>();

  static async of(stored: Entity[]): Promise<EntityTable> {
    const table = new EntityTable();
    for (const [index, { kind, document }] of stored.entries()) {
      await giveWayNowAndThen(index, document);
      table.set(kind as Kind, (await parseStoredDefinition(document)) as Entities[Kind], document.length);
    }
    return table;
  }

  bytesOf(entity: FullName | undefined): number {
    return (entity && this.#bytes.get(entity)) ?? 0;
  }

  bytesIn(namespace: string): number {
    const own = [...this.#byKind.keys()].flatMap((kind) => this.list(kind as Kind, namespace));
    return own.reduce((sum, entity) => sum + this.bytesOf(entity), 0);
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

  set<Of extends Kind>(kind: Of, entity: Entities[Of], bytes: number): void {
    this.#bytes.set(entity, bytes);
    this.#byKind.set(kind, (this.#byKind.get(kind) ?? new Map()).set(pathOf(entity), entity));
  }

  delete(kind: Kind, name: FullName): void {
    this.#byKind.get(kind)?.delete(pathOf(name));
  }
}

import { Entity } from "../records.ts";
import type { EntityStore } from "../store.ts";
import { type Database, type Packed, pack, unpack } from "./database.ts";

const idOf = ({ kind, namespace, name }: Omit<Entity, "document">): string => `entity:${kind}:${namespace}/${name}`;

export function couchEntities(database: Database): EntityStore {
  return {
    put: (entity) => database.update(idOf(entity), () => pack(entity)),
    remove: (entity) => database.update(idOf(entity), (old) => old && { _deleted: true }),
    list: async () => (await database.withPrefix<Packed>("entity:")).map((doc) => Entity.parse(unpack(doc))),
  };
}

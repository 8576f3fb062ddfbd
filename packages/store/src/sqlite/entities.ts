import type { Entity } from "../records.ts";
import type { EntityStore } from "../store.ts";
import type { Database } from "./database.ts";

export function sqliteEntities(database: Database): EntityStore {
  return {
    async put({ kind, namespace, name, document }) {
      database.run("REPLACE INTO entities VALUES (?, ?, ?, ?)", kind, namespace, name, document);
    },
    async remove({ kind, namespace, name }) {
      database.run("DELETE FROM entities WHERE kind = ? AND namespace = ? AND name = ?", kind, namespace, name);
    },
    list: async () => database.all<Entity>("SELECT kind, namespace, name, document FROM entities"),
  };
}

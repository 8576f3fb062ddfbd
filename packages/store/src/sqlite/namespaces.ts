import type { Namespace } from "../records.ts";
import { keyLabel, newKey } from "../rules.ts";
import type { Sealer } from "../sealer.ts";
import type { NamespaceStore } from "../store.ts";
import type { Database } from "./database.ts";

interface Row {
  name: string;
  sealed_key: Uint8Array;
}

export function sqliteNamespaces(database: Database, sealer: Sealer): NamespaceStore {
  const read = ({ name, sealed_key }: Row): Namespace => ({ name, key: sealer.open(keyLabel(name), sealed_key) });
  return {
    async ensure(name) {
      const row = database.get<Row>("SELECT name, sealed_key FROM namespaces WHERE name = ?", name);
      if (row) return read(row);
      const key = newKey();
      database.run("INSERT INTO namespaces VALUES (?, ?)", name, sealer.seal(keyLabel(name), key));
      return { name, key };
    },

    async put({ name, key }) {
      database.run("REPLACE INTO namespaces VALUES (?, ?)", name, sealer.seal(keyLabel(name), key));
    },

    async remove(name) {
      database.run("DELETE FROM namespaces WHERE name = ?", name);
    },

    async list() {
      return database.all<Row>("SELECT name, sealed_key FROM namespaces ORDER BY name").map(read);
    },
  };
}

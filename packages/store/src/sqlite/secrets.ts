import { FwError } from "@fireworks/core";
import type { SecretSummary } from "../records.ts";
import type { Sealer } from "../sealer.ts";
import type { SecretStore } from "../store.ts";
import type { Database } from "./database.ts";

const labelOf = (namespace: string, name: string): string => `secret ${namespace}/${name}`;

export function sqliteSecrets(database: Database, sealer: Sealer): SecretStore {
  function revealOne(namespace: string, name: string): string {
    const sql = "SELECT sealed FROM secrets WHERE namespace = ? AND name = ?";
    const row = database.get<{ sealed: Uint8Array }>(sql, namespace, name);
    if (row) return sealer.open(labelOf(namespace, name), row.sealed);
    throw new FwError("SECRET_MISSING", `The secret ${name} is not set.`, {
      remedy: `Store it with \`fw secret set ${name}\`.`,
    });
  }

  return {
    async set(namespace, name, value) {
      const sealed = sealer.seal(labelOf(namespace, name), value);
      database.run("REPLACE INTO secrets VALUES (?, ?, ?, ?)", namespace, name, sealed, Date.now());
    },

    async list(namespace) {
      const sql = "SELECT name, updated_at AS updatedAt FROM secrets WHERE namespace = ? ORDER BY name";
      return database.all<SecretSummary>(sql, namespace);
    },

    async remove(namespace, name) {
      return database.run("DELETE FROM secrets WHERE namespace = ? AND name = ?", namespace, name) > 0;
    },

    async reveal(namespace, names) {
      return Object.fromEntries(names.map((name) => [name, revealOne(namespace, name)]));
    },
  };
}

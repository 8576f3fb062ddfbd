import type { SecretSummary } from "../records.ts";
import { missingSecret, secretLabel } from "../rules.ts";
import type { Sealer } from "../sealer.ts";
import type { SecretStore } from "../store.ts";
import type { Database } from "./database.ts";

export function sqliteSecrets(database: Database, sealer: Sealer): SecretStore {
  function revealOne(namespace: string, name: string): string {
    const sql = "SELECT sealed FROM secrets WHERE namespace = ? AND name = ?";
    const row = database.get<{ sealed: Uint8Array }>(sql, namespace, name);
    if (row) return sealer.open(secretLabel(namespace, name), row.sealed);
    throw missingSecret(name);
  }

  return {
    async set(namespace, name, value, at = Date.now()) {
      const sealed = sealer.seal(secretLabel(namespace, name), value);
      database.run("REPLACE INTO secrets VALUES (?, ?, ?, ?)", namespace, name, sealed, at);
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

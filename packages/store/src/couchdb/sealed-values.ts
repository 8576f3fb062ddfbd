import type { Namespace } from "../records.ts";
import { keyLabel, missingSecret, newKey, secretLabel } from "../rules.ts";
import type { Sealer } from "../sealer.ts";
import type { NamespaceStore, SecretStore } from "../store.ts";
import type { Database } from "./database.ts";

interface Sealed {
  name: string;
  sealed: string;
}

export function couchNamespaces(database: Database, sealer: Sealer): NamespaceStore {
  const idOf = (name: string): string => `namespace:${name}`;
  const seal = ({ name, key }: Namespace): Sealed => ({
    name,
    sealed: sealer.seal(keyLabel(name), key).toString("base64"),
  });
  const read = ({ name, sealed }: Sealed): Namespace => ({
    name,
    key: sealer.open(keyLabel(name), Buffer.from(sealed, "base64")),
  });
  return {
    async ensure(name) {
      const fresh = seal({ name, key: newKey() });
      let stored = fresh;
      await database.update<Sealed>(idOf(name), (old) => {
        stored = old ?? fresh;
        return old ? undefined : fresh;
      });
      return read(stored);
    },
    put: (namespace) => database.update(idOf(namespace.name), () => seal(namespace)),
    remove: (name) => database.update(idOf(name), (old) => old && { _deleted: true }),
    list: async () => (await database.withPrefix<Sealed>(idOf(""))).map(read),
  };
}

export function couchSecrets(database: Database, sealer: Sealer): SecretStore {
  const idOf = (namespace: string, name: string): string => `secret:${namespace}/${name}`;
  return {
    set(namespace, name, value, updatedAt = Date.now()) {
      const sealed = sealer.seal(secretLabel(namespace, name), value).toString("base64");
      return database.update(idOf(namespace, name), () => ({ name, sealed, updatedAt }));
    },

    async list(namespace) {
      const docs = await database.withPrefix<Sealed & { updatedAt: number }>(idOf(namespace, ""));
      return docs.map(({ name, updatedAt }) => ({ name, updatedAt }));
    },

    async remove(namespace, name) {
      let wasThere = false;
      await database.update(idOf(namespace, name), (old) => {
        wasThere = old !== undefined;
        return old && { _deleted: true };
      });
      return wasThere;
    },

    async reveal(namespace, names) {
      const docs = await database.getMany<Sealed>(names.map((name) => idOf(namespace, name)));
      return Object.fromEntries(
        names.map((name) => {
          const doc = docs.find((found) => found.name === name);
          if (!doc) throw missingSecret(name);
          return [name, sealer.open(secretLabel(namespace, name), Buffer.from(doc.sealed, "base64"))];
        }),
      );
    },
  };
}

import type { Settings } from "@fireworks/core";
import { retentionFor } from "./retention.ts";
import { openSqliteStore } from "./sqlite/sqlite-store.ts";
import type { Store } from "./store.ts";

export async function openStore(settings: Pick<Settings, "couchdb" | "couchdbCa" | "home" | "limits">): Promise<Store> {
  const { couchdb, couchdbCa, home, limits } = settings;
  const retention = retentionFor(limits);
  if (!couchdb) return openSqliteStore(home, retention);
  const { openCouchDbStore } = await import("./couchdb/couchdb-store.ts");
  return openCouchDbStore(couchdb, home, retention, couchdbCa);
}

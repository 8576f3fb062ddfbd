import type { Settings } from "@fireworks/core";
import { RETENTION } from "./retention.ts";
import { openSqliteStore } from "./sqlite/sqlite-store.ts";
import type { Store } from "./store.ts";

export async function openStore({
  couchdb,
  home,
  limits,
}: Pick<Settings, "couchdb" | "home" | "limits">): Promise<Store> {
  const { recordMs: activationMs, recordCount: activationCount, recordBytes: activationBytes } = limits;
  const retention = { ...RETENTION, activationMs, activationCount, activationBytes };
  if (!couchdb) return openSqliteStore(home, retention);
  return (await import("./couchdb/couchdb-store.ts")).openCouchDbStore(couchdb, home, retention);
}

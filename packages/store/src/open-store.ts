import type { Settings } from "@fireworks/core";
import { openSqliteStore } from "./sqlite/sqlite-store.ts";
import type { Store } from "./store.ts";

export async function openStore({ couchdb, home }: Pick<Settings, "couchdb" | "home">): Promise<Store> {
  return couchdb ? (await import("./couchdb/couchdb-store.ts")).openCouchDbStore(couchdb, home) : openSqliteStore(home);
}

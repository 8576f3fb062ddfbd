/**
 * Stores as the release with each format wrote them. Add some for each new format, and never change one. `json` has the
 * files of FW_HOME and what the store holds; `sql`, `couchdb.json` and `fw` have that in SQLite, CouchDB and a backup.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";

export const fixtureOf = (format, ending) =>
  readFileSync(join(import.meta.dirname, `fixtures/format-${format}.${ending}`), "utf8");

/** Each store lists entities in an order of its own. */
function inOneOrder(entities) {
  const idOf = ({ kind, namespace, name }) => `${kind} ${namespace} ${name}`;
  return entities.toSorted((one, other) => idOf(one).localeCompare(idOf(other)));
}

export async function expectWhole(store, expected) {
  const live = await store.releases.listLive();
  expect(await store.namespaces.list()).toEqual(expected.namespaces);
  expect(live).toMatchObject(expected.live);
  expect(await store.releases.history("guest", "hello")).toMatchObject([{ version: "0.0.2" }, { version: "0.0.1" }]);
  expect(await text(store.code.read(live[0].version.code.sha256))).toBe(expected.code);
  expect(await store.bundles.get(live[0].version.id)).toEqual(expected.bundle);
  expect(inOneOrder(await store.entities.list())).toMatchObject(inOneOrder(expected.entities));
  expect(await store.secrets.reveal("guest", ["TOKEN"])).toEqual({ TOKEN: "sample" });
  expect(await store.activations.get("guest", expected.record.activationId)).toMatchObject(expected.record);
}

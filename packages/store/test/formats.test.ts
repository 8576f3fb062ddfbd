import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { openSqliteStore } from "../src/index.ts";
import { Database } from "../src/sqlite/database.ts";
import { MIGRATIONS } from "../src/sqlite/migrations.ts";

/** A store as the release with that format wrote it. Add one for each new format, and never change one. */
function storeOfFormat(format) {
  const fixture = (name) => readFileSync(join(import.meta.dirname, "fixtures", `format-${format}.${name}`), "utf8");
  const { files, ...expected } = JSON.parse(fixture("json"));
  const home = folderWith(
    Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes, "base64")])),
  );
  const path = join(home, "store/fireworks.db");
  using database = new DatabaseSync(path);
  database.exec(fixture("sql"));
  return { home, path, expected };
}

async function expectWhole({ home, expected }) {
  await using store = await openSqliteStore(home);
  const live = await store.releases.listLive();
  expect(await store.namespaces.list()).toEqual(expected.namespaces);
  expect(live).toMatchObject(expected.live);
  expect(await store.releases.history("guest", "hello")).toMatchObject([{ version: "0.0.2" }, { version: "0.0.1" }]);
  expect(String(await store.code.get(live[0].version.code.sha256))).toBe(expected.code);
  expect(await store.entities.list()).toMatchObject(expected.entities);
  expect(await store.secrets.reveal("guest", ["TOKEN"])).toEqual({ TOKEN: "sample" });
  expect(await store.activations.get("guest", expected.record.activationId)).toMatchObject(expected.record);
}

test.for(MIGRATIONS.map((_, index) => index + 1))("a store of format %i opens whole", (format) =>
  expectWhole(storeOfFormat(format)),
);

test("a migration is applied once and stamped, and one that fails changes nothing", async () => {
  const fixture = storeOfFormat(1);
  const migrate = (sql) => Database.open(fixture.path, "FULL", [...MIGRATIONS, sql]);
  expect(() => migrate("DELETE FROM secrets; DROP TABLE absent")).toThrow("absent");
  await expectWhole(fixture);

  const countSecrets = "CREATE TABLE counted AS SELECT count(*) AS secrets FROM secrets";
  migrate(countSecrets)[Symbol.dispose]();
  using database = migrate(countSecrets);
  expect({ ...database.get("SELECT secrets, user_version FROM counted, pragma_user_version") }).toEqual({
    secrets: 1,
    user_version: MIGRATIONS.length + 1,
  });
});

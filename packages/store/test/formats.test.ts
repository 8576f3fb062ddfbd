import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { openSqliteStore } from "../src/index.ts";
import { Database } from "../src/sqlite/database.ts";
import { MIGRATIONS } from "../src/sqlite/migrations.ts";
import { expectWhole, fixtureOf } from "./fixtures.ts";

function storeOfFormat(format) {
  const fixture = (name) => fixtureOf(format, name);
  const { files, ...expected } = JSON.parse(fixture("json"));
  const home = folderWith(
    Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes, "base64")])),
  );
  const path = join(home, "store/fireworks.db");
  using database = new DatabaseSync(path);
  database.exec(fixture("sql"));
  return { home, path, expected };
}

async function expectOpensWhole({ home, expected }) {
  await using store = await openSqliteStore(home);
  await store.sweep(expected.record.start + 3 * 3_600_000);
  await expectWhole(store, expected);
}

test.for(MIGRATIONS.map((_, index) => index + 1))("a store of format %i opens whole", (format) =>
  expectOpensWhole(storeOfFormat(format)),
);

test("a migration is applied once and stamped, and one that fails changes nothing", async () => {
  const fixture = storeOfFormat(1);
  const migrate = (sql) => Database.open(fixture.path, "FULL", [...MIGRATIONS, sql]);
  expect(() => migrate("DELETE FROM secrets; DROP TABLE absent")).toThrow("absent");
  await expectOpensWhole(fixture);

  const countSecrets = "CREATE TABLE counted AS SELECT count(*) AS secrets FROM secrets";
  migrate(countSecrets)[Symbol.dispose]();
  using database = migrate(countSecrets);
  expect({ ...database.get("SELECT secrets, user_version FROM counted, pragma_user_version") }).toEqual({
    secrets: 1,
    user_version: MIGRATIONS.length + 1,
  });
});

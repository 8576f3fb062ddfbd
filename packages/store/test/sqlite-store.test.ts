import { chmodSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { openSqliteStore } from "../src/index.ts";
import { testBackups } from "./backup-contract.ts";
import { testStoreContract } from "./store-contract.ts";

testStoreContract(() => {
  const home = folderWith();
  return (retention) => openSqliteStore(home, retention);
});

testBackups(openSqliteStore);

const databaseIn = (home) => join(home, "store/fireworks.db");

function runSql(home, sql) {
  using database = new DatabaseSync(databaseIn(home));
  database.exec(sql);
}

async function homeWithSecret() {
  const home = folderWith();
  await using store = await openSqliteStore(home);
  await store.secrets.set("guest", "TOKEN", "value");
  return home;
}

test("keeps every file private, and no secret or key in the clear", async () => {
  const home = folderWith();
  chmodSync(home, 0o755);
  await using store = await openSqliteStore(home);
  const { key } = await store.namespaces.ensure("guest");
  await store.secrets.set("guest", "TOKEN", "first-7f3a9c51");
  await store.code.put([Buffer.from("code")]);
  const paths = [home, ...readdirSync(home, { recursive: true }).map((path) => join(home, path))];
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  const stored = Buffer.concat(paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path)));
  expect(["TOKEN", "first-7f3a9c51", key.split(":")[1]].filter((text) => stored.includes(text))).toEqual(["TOKEN"]);
});

test("refuses a newer format, and leaves it as it was", async () => {
  const home = await homeWithSecret();
  runSql(home, "PRAGMA user_version = 99");
  const before = readFileSync(databaseIn(home));
  await expect(openSqliteStore(home)).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
  expect(readFileSync(databaseIn(home)).equals(before)).toBe(true);
});

test("names a database that it cannot read", async () => {
  const home = await homeWithSecret();
  writeFileSync(databaseIn(home), "not a database".repeat(100));
  await expect(openSqliteStore(home)).rejects.toThrow(`Cannot read the database ${databaseIn(home)}`);
});

test("makes no new encryption key in place of a lost one", async () => {
  const home = await homeWithSecret();
  rmSync(join(home, "secrets.key"));
  await expect(openSqliteStore(home)).rejects.toThrow("secrets.key is missing");
});

test("does not open a secret that was moved to another name", async () => {
  const home = await homeWithSecret();
  runSql(home, "UPDATE secrets SET namespace = 'other'");
  await using store = await openSqliteStore(home);
  await expect(store.secrets.reveal("other", ["TOKEN"])).rejects.toThrow("does not open");
});

test("finds damaged code, and mends it at the next deploy", async () => {
  const home = folderWith();
  await using store = await openSqliteStore(home);
  const sha256 = await store.code.put([Buffer.from("code")]);
  writeFileSync(join(home, "store/code", sha256), "cod");
  await expect(buffer(store.code.read(sha256))).rejects.toThrow("damaged");
  await store.code.put([Buffer.from("code")]);
  expect(await buffer(store.code.read(sha256))).toEqual(Buffer.from("code"));
});

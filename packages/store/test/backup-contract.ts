import { copyFileSync, createWriteStream, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { exportStore, importStore, keyFileIn, openSqliteStore } from "../src/index.ts";
import { expectWhole, fixtureOf } from "./fixtures.ts";
import { bundleOf, record, release } from "./samples.ts";

const FORMAT_1 = JSON.parse(fixtureOf(1, "json"));

/** All that a user can see of a store. */
async function contentsOf(store) {
  const live = await store.releases.listLive();
  const versions = await store.releases.list("guest", "hello");
  const summaries = await store.activations.list({ namespace: "guest" }, { limit: 1000, skip: 0 });
  const ids = summaries.map(({ activationId }) => activationId).sort();
  const bundles = await Promise.all(versions.map(({ version }) => store.bundles.get(version.id)));
  const layers = bundles.flatMap((bundle) => bundle?.layers ?? []);
  return {
    bundles,
    layerSizes: await Promise.all(layers.map(async ({ sha256 }) => (await buffer(store.code.read(sha256))).length)),
    live,
    versions,
    history: await store.releases.history("guest", "hello"),
    code: await Promise.all(versions.map(({ version }) => buffer(store.code.read(version.code.sha256)))),
    entities: [await store.entities.list(), await store.delivery.notes("")],
    namespaces: await store.namespaces.list(),
    secrets: [await store.secrets.list("other"), await store.secrets.reveal("other", ["TOKEN"])],
    records: await Promise.all(ids.map((id) => store.activations.get("guest", id))),
  };
}

/** A backup of SQLite loads into the store that `openIn(home)` opens, and comes back out of it. */
export function testBackups(openIn) {
  async function open(how, keyFrom?: string) {
    const home = folderWith();
    if (keyFrom) copyFileSync(keyFileIn(keyFrom), keyFileIn(home));
    const store = await how(home);
    onTestFinished(() => store[Symbol.asyncDispose]());
    const backUp = async () => {
      await exportStore(store, createWriteStream(join(home, "back up")));
      return join(home, "back up");
    };
    return { home, store, backUp };
  }

  async function filled() {
    const source = await open(openSqliteStore);
    const { namespaces, code, releases, secrets, activations } = source.store;
    for (const name of ["guest", "other"]) await namespaces.ensure(name);
    await source.store.entities.put({ kind: "feed", namespace: "guest", name: "t", document: "{}" });
    await source.store.delivery.setNote("cursor/1", "7");
    await secrets.set("other", "TOKEN", "hunter2-é");
    const first = release({ sha256: await code.put([Buffer.from([0, 255])]) });
    const second = release({ version: "0.0.2", sha256: await code.put([Buffer.from("two")]) });
    const another = release({ name: "another", sha256: first.version.code.sha256 });
    await source.store.bundles.add(second.version.id, await bundleOf(source.store, Buffer.alloc(5 * 2 ** 20, "layer")));
    for (const [at, next] of [first, second, another, first].entries()) await releases.makeLive(next, at + 1);
    await releases.add(release({ version: "0.0.3", sha256: first.version.code.sha256 }), []);
    await activations.put(record({ status: "application error", sealedInput: "c2VhbGVk" }));
    await Promise.all(Array.from({ length: 449 }, (_, index) => activations.put(record({ start: index % 2 }))));
    return source;
  }

  test("a backup carries everything there and back, with no secret in the clear", async () => {
    const source = await filled();
    const target = await open(openIn, source.home);
    const back = await open(openSqliteStore, source.home);
    await target.store.namespaces.ensure("guest");
    const file = await source.backUp();
    expect(await importStore(target.store, file, false)).toEqual({
      namespace: 2,
      secret: 1,
      code: 3,
      "code-part": 4,
      bundle: 1,
      version: 4,
      release: 4,
      entity: 1,
      cursor: 1,
      activation: 450,
    });
    await importStore(back.store, await target.backUp(), false);
    const expected = await contentsOf(source.store);
    expect([await contentsOf(target.store), await contentsOf(back.store)]).toEqual([expected, expected]);
    expect(String(gunzipSync(readFileSync(file)))).not.toMatch(new RegExp(`hunter2|${expected.namespaces[0].key}`));

    await expect(importStore(target.store, file, false)).rejects.toMatchObject({ code: "CONFLICT" });
    await importStore(target.store, file, true);
    expect(await contentsOf(target.store)).toEqual(expected);
  });

  test("an import that fails midway leaves the store as it was", async () => {
    const source = await filled();
    const file = await source.backUp();
    const { store } = await open(openIn, source.home);
    for (const name of ["guest", "other"]) await store.namespaces.ensure(name);
    await store.secrets.set("other", "TOKEN", "its own");
    await store.releases.makeLive(release({ sha256: await store.code.put([Buffer.from("its own")]) }));
    await store.activations.put(record());
    const before = await contentsOf(store);

    // Its last entry has the right shape, and so fails only when it is loaded.
    const lastEntry = JSON.stringify({ kind: "namespace", name: "late", sealedKey: btoa("not sealed") });
    const text = String(gunzipSync(readFileSync(file))).replace('{"kind":"end"}', `${lastEntry}\n$&`);
    writeFileSync(file, gzipSync(text));
    await expect(importStore(store, file, true)).rejects.toThrow("does not open the stored key of late");
    expect(await contentsOf(store)).toEqual(before);

    await importStore(store, await source.backUp(), true);
    expect(await store.secrets.reveal("other", ["TOKEN"])).toEqual({ TOKEN: "hunter2-é" });
  });

  test("a backup of format 1 opens whole", async () => {
    const { store } = await open(
      openIn,
      folderWith({ "secrets.key": Buffer.from(FORMAT_1.files["secrets.key"], "base64") }),
    );
    await importStore(store, join(import.meta.dirname, "fixtures/format-1.fw"), false);
    await expectWhole(store, FORMAT_1);
  });

  test("a backup that is cut short, newer, or of another key is refused, and nothing is written", async () => {
    const source = await filled();
    const file = await source.backUp();
    await expect(importStore((await open(openIn)).store, file, false)).rejects.toThrow("is not the key of");

    const { store } = await open(openIn, source.home);
    const text = String(gunzipSync(readFileSync(file)));
    const spoiled = {
      "cut short": gzipSync(text.replace('{"kind":"end"}\n', "")),
      "unexpected end": gzipSync(text).subarray(0, -200),
      "has format 3": gzipSync(text.replace('"format":2', '"format":3')),
      "cannot be read as a backup": "plain text",
    };
    for (const [message, bytes] of Object.entries(spoiled)) {
      writeFileSync(file, bytes);
      await expect(importStore(store, file, false)).rejects.toThrow(message);
    }
    await expect(importStore(store, `${file}.absent`, false)).rejects.toThrow("no such file");
    expect(await store.namespaces.list()).toEqual([]);
  });
}

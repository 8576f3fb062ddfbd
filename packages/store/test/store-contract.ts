import { createHash, randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { inParallel } from "@fireworks/core";
import { describe, expect, onTestFinished, test } from "vitest";
import { USUAL_RETENTION } from "../src/index.ts";
import { bundleOf, record, release } from "./samples.ts";

const GUEST = { namespace: "guest" };
const PAGE = { limit: 200, skip: 0 };
const numbers = (releases) => releases.map(({ version }) => version.version);
const starts = (summaries) => summaries.map(({ start }) => start);
const afterGrace = () => Date.now() + USUAL_RETENTION.graceMs + 1000;

/** What every Store must do. `createPlace` makes an empty installation, and returns a function that opens it. */
export function testStoreContract(createPlace) {
  async function open(retention = {}, openPlace = createPlace()) {
    const store = await openPlace({ ...USUAL_RETENTION, ...retention });
    onTestFinished(() => store[Symbol.asyncDispose]());
    return store;
  }

  test("keeps everything across a restart, records still unwritten too", async () => {
    const place = createPlace();
    const before = await open({}, place);
    const live = release();
    const call = record();
    const namespace = await before.namespaces.ensure("guest");
    const sha256 = await before.code.put([Buffer.from("code")]);
    await before.releases.makeLive(live);
    await before.secrets.set("guest", "TOKEN", "value");
    before.activations.put(call);
    await before[Symbol.asyncDispose]();

    const after = await open({}, place);
    expect(await after.namespaces.ensure("guest")).toEqual(namespace);
    expect(await buffer(after.code.read(sha256))).toEqual(Buffer.from("code"));
    expect(await after.releases.listLive()).toEqual([live]);
    expect(await after.secrets.reveal("guest", ["TOKEN"])).toEqual({ TOKEN: "value" });
    expect(await after.activations.get("guest", call.activationId)).toEqual(call);
  });

  test("gives each namespace a key of its own", async () => {
    const { namespaces } = await open();
    const one = await namespaces.ensure("one");
    const other = await namespaces.ensure("other");
    expect(one.key).toMatch(/^[0-9a-f-]{36}:[0-9a-f]{64}$/);
    expect(other.key).not.toBe(one.key);
    expect(await namespaces.list()).toEqual([one, other]);
  });

  test("names code by its sha256", async () => {
    const { code } = await open();
    const bytes = Buffer.from([0, 255, 13, 10]);
    const names = await Promise.all([code.put([bytes]), code.put([bytes])]);
    expect(names).toEqual(Array(2).fill(createHash("sha256").update(bytes).digest("hex")));
    expect(await buffer(code.read(names[0]))).toEqual(bytes);
    await expect(buffer(code.read("f".repeat(64)))).rejects.toThrow("missing");
  });

  describe("releases", () => {
    test("moves the live pointer, and keeps its history", async () => {
      const store = await open();
      const first = release();
      const second = release({ version: "0.0.2" });
      for (const next of [first, second, first]) await store.releases.makeLive(next);
      expect(await store.releases.listLive()).toEqual([first]);
      expect([await store.releases.getLive("guest", "hello"), await store.releases.getLive("guest", "he")]).toEqual([
        first,
        undefined,
      ]);
      expect(await store.releases.get(second.version.id)).toEqual(second);
      expect(numbers(await store.releases.list("guest", "hello"))).toEqual(["0.0.2", "0.0.1"]);
      const history = await store.releases.history("guest", "hello");
      expect(history.map(({ version }) => version)).toEqual(["0.0.1", "0.0.2", "0.0.1"]);
    });

    test("never changes a stored version", async () => {
      const { releases } = await open();
      const first = release();
      await releases.makeLive(first);
      await releases.makeLive({ ...first, definition: '{"changed":true}' });
      expect(await releases.get(first.version.id)).toEqual(first);
    });

    test("lists live ones by namespace, latest change first", async () => {
      const { releases } = await open();
      const all = [release({ name: "a" }), release({ name: "b" }), release({ name: "a", namespace: "other" })];
      for (const next of [...all, all[0]]) await releases.makeLive(next);
      expect(await releases.listLive("guest")).toEqual([all[0], all[1]]);
      expect(await releases.listLive()).toHaveLength(3);
    });

    test("keeps a deleted function readable for calls in flight, then sweeps it and only its code", async () => {
      const store = await open();
      const gone = release({ sha256: await store.code.put([Buffer.from("gone")]) });
      const kept = release({ name: "kept", sha256: await store.code.put([Buffer.from("kept")]) });
      for (const next of [gone, kept]) await store.releases.makeLive(next);
      await store.releases.remove("guest", "hello");
      expect(await store.releases.listLive()).toEqual([kept]);
      expect(await store.releases.list("guest", "hello")).toEqual([]);

      await store.sweep(Date.now());
      expect(await store.releases.get(gone.version.id)).toEqual(gone);
      expect(await buffer(store.code.read(gone.version.code.sha256))).toEqual(Buffer.from("gone"));
      await store.sweep(afterGrace());
      expect(await store.releases.get(gone.version.id)).toBeUndefined();
      await expect(buffer(store.code.read(gone.version.code.sha256))).rejects.toThrow("missing");
      expect(await buffer(store.code.read(kept.version.code.sha256))).toEqual(Buffer.from("kept"));
    });

    test("keeps a version's first bundle, and a shared layer until the last version that has it goes", async () => {
      const store = await open();
      const shared = randomBytes(9 * 2 ** 20);
      const versions = [release({ name: "a" }), release({ name: "b" })];
      const bundles = [
        await bundleOf(store, shared, Buffer.from("a")),
        await bundleOf(store, shared, Buffer.from("b")),
      ];
      for (const [index, next] of versions.entries()) {
        expect(await store.bundles.add(next.version.id, bundles[index])).toEqual(bundles[index]);
        await store.releases.makeLive(next);
      }
      expect(await store.bundles.add(versions[0].version.id, bundles[1])).toEqual(bundles[0]);
      const read = (bundle, index) => buffer(store.code.read(bundle.layers[index].sha256));

      await store.releases.remove("guest", "a");
      await store.sweep(afterGrace());
      expect(await store.bundles.get(versions[0].version.id)).toBeUndefined();
      await expect(read(bundles[0], 1)).rejects.toThrow("missing");
      expect((await read(bundles[1], 0)).equals(shared)).toBe(true);

      await store.releases.remove("guest", "b");
      await store.sweep(afterGrace());
      await expect(read(bundles[1], 0)).rejects.toThrow("missing");
    });

    test("spares the bundle of a version that is not live yet", async () => {
      const store = await open();
      const { id } = release().version;
      const bundle = await store.bundles.add(id, await bundleOf(store, randomBytes(4 * 2 ** 20)));
      await store.sweep(Date.now());
      expect(await store.bundles.get(id)).toEqual(bundle);
      expect(await buffer(store.code.read(bundle.layers[0].sha256))).toHaveLength(4 * 2 ** 20);
    });

    test("spares the code of a deploy that is still building", async () => {
      const store = await open();
      const sha256 = await store.code.put([Buffer.from("building")]);
      await store.sweep(Date.now());
      expect(await buffer(store.code.read(sha256))).toEqual(Buffer.from("building"));
    });

    test("keeps a version that is not promoted, and drops none that is spared to make room for it", async () => {
      const { releases } = await open({ versions: 3 });
      const [live, sharing, older, staged] = ["1", "2", "3", "4"].map((version) => release({ version }));
      await releases.makeLive(live);
      for (const added of [sharing, older, staged]) await releases.add(added, [live.version.id, sharing.version.id]);
      expect(numbers(await releases.list("guest", "hello"))).toEqual(["4", "2", "1"]);
      expect(numbers(await releases.listLive())).toEqual(["1"]);
      await releases.makeLive({ ...staged, replaces: live.version.id });
      expect(await releases.getLive("guest", "hello")).toEqual({ ...staged, replaces: live.version.id });
    });

    test("drops the oldest versions, but never the one just replaced", async () => {
      const { releases } = await open({ versions: 3 });
      const early = ["0.0.1", "0.0.2", "0.0.3"].map((version) => release({ version }));
      const last = release({ version: "0.0.4", replaces: early[0].version.id });
      for (const next of [...early, early[0], last]) await releases.makeLive(next);
      expect(numbers(await releases.list("guest", "hello"))).toEqual(["0.0.4", "0.0.3", "0.0.1"]);
    });
  });

  describe("activations", () => {
    test("are seen by a read that follows an unfinished write", async () => {
      const { activations } = await open();
      const call = record();
      activations.put(call);
      activations.appendLogs(call.activationId, ["late"]);
      activations.appendLogs("absent", ["lost"]);
      expect(await activations.get("guest", call.activationId)).toEqual({ ...call, logs: ["first", "late"] });
      expect(await activations.get("other", call.activationId)).toBeUndefined();
      activations.put(record());
      expect(await activations.count(GUEST)).toBe(2);
      activations.put(record());
      expect(await activations.list(GUEST, PAGE)).toHaveLength(3);
    });

    test("keep their first record, whole however large and whatever its text", async () => {
      const { activations } = await open();
      const call = record({ result: JSON.stringify('"'.repeat(3 * 2 ** 20)), logs: ["\ud800 \0 é"], name: "a" });
      await Promise.all([activations.put(call), activations.put({ ...call, status: "application error" })]);
      await activations.put({ ...call, result: "{}" });
      await activations.appendLogs(call.activationId, ["late"]);
      expect(await activations.get("guest", call.activationId)).toEqual({ ...call, logs: [...call.logs, "late"] });
      expect([
        await activations.count({ ...GUEST, name: "A" }),
        await activations.count({ ...GUEST, name: "a" }),
      ]).toEqual([0, 1]);
      expect(await activations.get("guest", "_all_docs")).toBeUndefined();
    });

    test("are filtered and paged, newest first", async () => {
      const { activations } = await open();
      for (const start of [3, 1, 4, 2]) activations.put(record({ start, name: start % 2 ? "odd" : "even" }));
      await activations.put(record({ start: 5, namespace: "other" }));
      expect(starts(await activations.list(GUEST, PAGE))).toEqual([4, 3, 2, 1]);
      expect(starts(await activations.list(GUEST, { limit: 2, skip: 1 }))).toEqual([3, 2]);
      expect(starts(await activations.list({ ...GUEST, name: "odd" }, PAGE))).toEqual([3, 1]);
      expect(starts(await activations.list({ ...GUEST, since: 2, upto: 3 }, PAGE))).toEqual([3, 2]);
    });

    test.each([
      ["age", { activationMs: 2 }],
      ["count", { activationCount: 2 }],
      ["size", { activationBytes: 7000 }],
    ])("are swept by %s, oldest first", async (_bound, retention) => {
      const store = await open(retention);
      const result = JSON.stringify("x".repeat(2500));
      for (let start = 1; start <= 450; start++) store.activations.put(record({ start, result }));
      await store.sweep(451);
      expect(starts(await store.activations.list(GUEST, PAGE))).toEqual([450, 449]);
    });

    test("are found by outcome, version and text, in order of their ends, and summed by the minute", async () => {
      const { activations } = await open();
      const failed = { status: "application error", version: "2" };
      const quick = Array.from({ length: 600 }, (_, n) => record({ start: 10 + n, acceptedAt: 10 + n, end: 20 + n }));
      const slow = record({ ...failed, start: 1, end: 60_001, logs: ['no "CAFÉ" here'] });
      const escaped = record({ ...failed, start: 2, end: 3, result: '{"error":"caf\\u00e9"}' });
      const web = record({ name: "site", start: 3, end: 4, http: { method: "GET", path: "/café", status: 200 } });
      await Promise.all(
        [...quick, slow, escaped, web, record({ ...failed, namespace: "other" })].map((one) => activations.put(one)),
      );

      for (const [filter, expected] of [
        [{ isFailure: true }, [2, 1]],
        [{ isFailure: true, by: "end" }, [1, 2]],
        [{ version: "2", by: "end", upto: 60_000 }, [2]],
        [{ isFailure: false, by: "end", upto: 20 }, [10, 3]],
        [{ text: "Café", by: "end" }, [1, 3, 2]],
        [{ text: '"café"', name: "hello", isFailure: true }, [2, 1]],
        [{ text: "%" }, []],
      ]) {
        expect(starts(await activations.list({ ...GUEST, ...filter }, PAGE)), JSON.stringify(filter)).toEqual(expected);
        expect(await activations.count({ ...GUEST, ...filter })).toBe(expected.length);
      }
      const page = await activations.list({ ...GUEST, version: "0.0.1", by: "end" }, { skip: 499, limit: 3 });
      expect(starts(page)).toEqual([110, 109, 108]);
      expect((await activations.tally("guest", "hello")).sort((one, other) => one.totalMs - other.totalMs)).toEqual([
        { minute: 0, version: "2", isFailure: true, calls: 1, totalMs: 2, longestMs: 2 },
        { minute: 0, version: "0.0.1", isFailure: false, calls: 600, totalMs: 6000, longestMs: 10 },
        { minute: 1, version: "2", isFailure: true, calls: 1, totalMs: 60_000, longestMs: 60_000 },
      ]);
    });

    test("are swept from whoever is over its share, and all go with their namespace", async () => {
      const store = await open({ activationCount: 10 });
      const written = { quiet: 2, busy: 5, busier: 250 };
      let start = 0;
      for (const [namespace, count] of Object.entries(written)) {
        for (let index = 0; index < count; index++) store.activations.put(record({ namespace, start: ++start }));
      }
      const counts = () => Promise.all(Object.keys(written).map((namespace) => store.activations.count({ namespace })));
      await store.sweep(start);
      expect(await counts()).toEqual([2, 4, 4]);
      await store.activations.removeAll("busy");
      expect(await counts()).toEqual([2, 0, 4]);
    });
  });

  test("gives a claim to one token, and keeps checkpoints, and payloads until they expire", async () => {
    const store = await open();
    const { delivery } = store;
    const tokens = ["a", "b", "c", "d"];
    const won = await Promise.all(tokens.map((token) => delivery.claim("call/1", token)));
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await delivery.claim("call/1", tokens[won.indexOf(true)])).toBe(true);
    expect([await delivery.isClaimed("call/1"), await delivery.isClaimed("call/2")]).toEqual([true, false]);
    for (const position of [0, 7]) await delivery.setCheckpoint("one", position);
    const name = await delivery.putPayload(Buffer.from([0, 255]));
    const later = Date.now() + USUAL_RETENTION.deliveryMs + 1000;
    await delivery.sweep(Date.now());
    await store.sweep(later);
    expect(await delivery.getPayload(name)).toEqual(Buffer.from([0, 255]));
    await delivery.sweep(later);
    expect(await delivery.isClaimed("call/1")).toBe(false);
    expect([await delivery.getPayload(name), await delivery.checkpoints()]).toEqual([undefined, { one: 7 }]);
  });

  test("tells the size of code, and gives up a version unless it is live", async () => {
    const { code, releases } = await open();
    const sha256 = await code.put([Buffer.alloc(5 * 2 ** 20)]);
    expect([await code.bytesOf(sha256), await code.bytesOf("0".repeat(64))]).toEqual([5 * 2 ** 20, 0]);
    const [old, live] = [release(), release({ version: "0.0.2" })];
    for (const next of [old, live]) await releases.makeLive(next);
    for (const { version } of [old, live]) await releases.drop(version);
    expect(await releases.list("guest", "hello")).toEqual([live]);
  });

  test("keeps entities apart by kind, and removes them, notes and namespaces", async () => {
    const { entities, delivery, namespaces } = await open();
    const [trigger, feed] = ["trigger", "feed"].map((kind) => ({
      kind,
      namespace: "guest",
      name: "a b",
      document: '{"n":1.0}',
    }));
    for (const entity of [{ ...trigger, document: "{}" }, trigger, feed]) await entities.put(entity);
    await entities.remove(feed);
    for (const name of ["a/1", "a/2", "b/1"]) await delivery.setNote(name, name);
    await delivery.setNote("a/2");
    await namespaces.ensure("gone");
    await namespaces.remove("gone");
    expect([await entities.list(), await delivery.notes("a/"), await namespaces.list()]).toEqual([
      [trigger],
      { "a/1": "a/1" },
      [],
    ]);
  });

  test("lists any number of notes, of any size", async () => {
    const { delivery } = await open();
    const notes = Object.fromEntries(Array.from({ length: 510 }, (_, index) => [`n/${index}`, String(index)]));
    notes["n/large"] = '"'.repeat(6 * 2 ** 20);
    await inParallel(511, 8, (index) => delivery.setNote(...Object.entries(notes)[index]));
    expect(await delivery.notes("n/")).toEqual(notes);
  });

  test("sets, lists, reveals and removes secrets within a namespace", async () => {
    const { secrets } = await open();
    await secrets.set("guest", "B", "old");
    await secrets.set("guest", "B", "né\nw");
    await secrets.set("guest", "A", "a");
    expect(await secrets.reveal("guest", ["B"])).toEqual({ B: "né\nw" });
    expect(await secrets.list("guest")).toEqual(["A", "B"].map((name) => ({ name, updatedAt: expect.any(Number) })));
    await expect(secrets.reveal("other", ["A"])).rejects.toMatchObject({ code: "SECRET_MISSING" });
    expect([await secrets.remove("guest", "A"), await secrets.remove("guest", "A")]).toEqual([true, false]);
    await expect(secrets.reveal("guest", ["B", "A"])).rejects.toThrow("The secret A is not set.");
  });
}

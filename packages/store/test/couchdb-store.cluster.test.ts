import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { useServices } from "../../../test/support/services.ts";
import { openCouchDbStore } from "../src/couchdb/couchdb-store.ts";
import { testBackups } from "./backup-contract.ts";
import { expectWhole, fixtureOf } from "./fixtures.ts";
import { record, release } from "./samples.ts";
import { testStoreContract } from "./store-contract.ts";

const services = useServices(["couchdb"]);
const newUrl = () => `${services.variables.FW_COUCHDB}/t${randomUUID()}`;

testStoreContract(() => {
  const url = newUrl();
  const home = folderWith();
  return (retention) => openCouchDbStore(url, home, retention);
});
testBackups((home) => openCouchDbStore(newUrl(), home));

test("hosts that start at the same moment on an empty server all open one store", async () => {
  const home = folderWith({ "secrets.key": Buffer.alloc(32, 1) });
  async function startFour(url, delayMs) {
    const open = (host) => sleep(delayMs + 2 * host).then(() => openCouchDbStore(url, home));
    const stores = await Promise.all([0, 1, 2, 3].map(open));
    const keys = await Promise.all(stores.map(({ namespaces }) => namespaces.ensure("guest")));
    expect(keys).toEqual(Array(4).fill(keys[0]));
  }
  for (let round = 0; round < 4; round++) {
    // CouchDB names a database's files by the second, so two creations differ, and conflict, only as a second turns.
    await sleep(1985 - (Date.now() % 1000));
    await Promise.all([0, 2, 4, 6, 8].map((delayMs) => startFour(newUrl(), delayMs)));
  }
});

test("a host with no key, or another key, is told so", async () => {
  const url = newUrl();
  await openCouchDbStore(url, folderWith());
  await expect(openCouchDbStore(url, folderWith())).rejects.toThrow(/secrets\.key is missing/);
  await expect(openCouchDbStore(url, folderWith({ "secrets.key": Buffer.alloc(32) }))).rejects.toThrow(
    "is not the key of",
  );
});

test.for([1, 2])("databases of format %i open whole, and then keep an older release out", async (format) => {
  const url = new URL(newUrl());
  const headers = { authorization: `Basic ${btoa(`admin:${url.password}`)}`, "content-type": "application/json" };
  const send = (path, method, body?) =>
    fetch(url.origin + url.pathname + path, { method, headers, body: JSON.stringify(body) });
  for (const [suffix, docs] of Object.entries(JSON.parse(fixtureOf(format, "couchdb.json")))) {
    await send(suffix, "PUT");
    expect((await send(`${suffix}/_bulk_docs`, "POST", { docs })).status).toBe(201);
  }
  const expected = JSON.parse(fixtureOf(format, "json"));
  const home = folderWith({ "secrets.key": Buffer.from(expected.files["secrets.key"], "base64") });
  await using store = await openCouchDbStore(url.href, home);
  await store.sweep(expected.record.start + 3 * 3_600_000);
  await expectWhole(store, expected);
  expect(await (await send("/installation", "GET")).json()).toMatchObject({ format: 2 });
});

test("data of a newer format is refused", async () => {
  const url = new URL(newUrl());
  const home = folderWith();
  await openCouchDbStore(url.href, home);
  const stamp = `${url.origin}${url.pathname}/installation`;
  const headers = { authorization: `Basic ${btoa(`admin:${url.password}`)}` };
  const body = JSON.stringify({ ...(await (await fetch(stamp, { headers })).json()), format: 3 });
  await fetch(stamp, { method: "PUT", headers, body });
  await expect(openCouchDbStore(url.href, home)).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
});

test("hosts that write at once lose nothing, and see each other's changes by the revision", async () => {
  const url = newUrl();
  const home = folderWith();
  const one = await openCouchDbStore(url, home);
  const other = await openCouchDbStore(url, home);
  const before = await other.revision();
  const keys = await Promise.all([one, other].map(({ namespaces }) => namespaces.ensure("guest")));
  await Promise.all([one, other, one, other].map(({ releases }) => releases.makeLive(release())));
  expect([keys[0], await one.releases.list("guest", "hello")]).toEqual([keys[1], Array(4).fill(expect.anything())]);
  expect(await other.revision()).not.toBe(before);
});

test.for([
  ["breaks off", '{"rows":['],
  ["ends in an error", '{"rows":[],"error":"timeout"}'],
])("when the list of code in use %s, the sweep fails and live code stays", async ([, text]) => {
  const url = new URL(newUrl());
  const { hostname, port } = url;
  const proxy = createServer((incoming, outgoing) => {
    const { url: path, method, headers } = incoming;
    if (path.includes("_view/code_in_use")) return outgoing.setHeader("content-type", "application/json").end(text);
    const passReply = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request({ hostname, port, path, method, headers }, passReply));
  });
  onTestFinished(() => void proxy.close().closeAllConnections());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  url.port = proxy.address().port;

  await using store = await openCouchDbStore(url.href, folderWith());
  const live = release();
  live.version.code.sha256 = await store.code.put([Buffer.from("live")]);
  await store.releases.makeLive(live);
  await expect(store.sweep(Date.now() + 24 * 3_600_000)).rejects.toMatchObject({ code: "SERVICE_UNREACHABLE" });
  expect(String(await buffer(store.code.read(live.version.code.sha256)))).toBe("live");
});

test("swept records, notes and claims leave no tombstones, and the records that stay are still listed", async () => {
  const url = new URL(newUrl());
  await using store = await openCouchDbStore(url.href, folderWith());
  const [now, month] = [Date.now(), 30 * 24 * 3_600_000];
  const starts = [...Array(250).fill(now - month), now + month];
  await Promise.all(starts.map((start) => store.activations.put(record({ start }))));
  for (const text of ["set", undefined]) await store.delivery.setNote("note", text);
  await store.delivery.claim("call/1", "token");
  await store.delivery.sweep(now + month);
  await store.sweep(now);

  const headers = { authorization: `Basic ${btoa(`admin:${url.password}`)}` };
  for (const suffix of ["_activations", "_delivery", "_claims"]) {
    const info = await (await fetch(url.origin + url.pathname + suffix, { headers })).json();
    expect(info.doc_del_count, suffix).toBe(0);
  }
  const listed = await store.activations.list({ namespace: "guest" }, { limit: 1000, skip: 0 });
  expect(listed).toMatchObject([{ start: now + month }]);
});

test("an import that was killed is undone by the next sweep after its lease, and cannot go on", async () => {
  const [url, home] = [newUrl(), folderWith()];
  await using importer = await openCouchDbStore(url, home);
  await importer.secrets.set("guest", "KEPT", "old");
  const [written, revived] = [Promise.withResolvers(), Promise.withResolvers()];
  const importing = importer.atomically(async ({ secrets }) => {
    for (const name of ["KEPT", "ADDED"]) await secrets.set("guest", name, "new");
    written.resolve();
    await revived.promise;
  });
  await written.promise;

  await using other = await openCouchDbStore(url, home);
  await expect(other.atomically(async () => {})).rejects.toThrow("Another import");
  await other.sweep(Date.now() + 60_000);
  expect(await other.secrets.list("guest")).toMatchObject([{ name: "KEPT" }]);
  expect(await other.secrets.reveal("guest", ["KEPT"])).toEqual({ KEPT: "old" });
  revived.resolve();
  await expect(importing).rejects.toThrow();
});

test("a fault names CouchDB, and never its password", async () => {
  const url = new URL(newUrl());
  url.password = "wrong-9d41";
  const error = await openCouchDbStore(url.href, folderWith()).catch((thrown) => thrown);
  expect(error).toMatchObject({
    status: 503,
    message: `CouchDB (${url.origin}) cannot be used: Name or password is incorrect.`,
  });
});

/** A real cluster of three nodes. A split is played by running each side while the other is down. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { parseSettings } from "@fireworks/core";
import { expect, onTestFinished, test } from "vitest";
import { ensureEnvironment } from "../../../deploy/host/toolchain.ts";
import { folderWith } from "../../../test/support/folder.ts";
import { eventually } from "../../../test/support/platform.ts";
import { requireSealedNamespace } from "../../../test/support/sealed-world.ts";
import { openCouchDbStore } from "../src/couchdb/couchdb-store.ts";
import { release } from "./samples.ts";

const nameOf = (number) => `node${number}@127.0.0.1`;

async function ask(number, path, method = "GET") {
  const headers = { authorization: `Basic ${btoa("admin:secret")}` };
  const reply = await fetch(`http://127.0.0.1:${6000 + 100 * number}${path}`, {
    method,
    headers,
    ...(method === "PUT" && { body: "{}" }),
  });
  return reply.json();
}

function run(program, args, env = {}) {
  const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: "ignore" });
  const ended = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  onTestFinished(kill);
  return kill;
}

/** Returns a function that leaves just these nodes running, and waits until they see each other. */
async function openNodes() {
  requireSealedNamespace();
  execFileSync("ip", ["link", "set", "lo", "up"]);
  const prefix = await ensureEnvironment(parseSettings(process.env), () => {}, "couchdb");
  const couchdb = join(prefix, "lib/couchdb");
  const folder = folderWith();
  run(execFileSync("find", [couchdb, "-name", "epmd", "-print", "-quit"], { encoding: "utf8" }).trim(), []);
  const starts = [1, 2, 3].map((number) => {
    const own = folderWith({
      "vm.args": `-name ${nameOf(number)}\n-setcookie test\n-start_epmd false\n+Bd -noinput\n+sbwt none\n`,
      "local.ini": `[couchdb]\ndatabase_dir = ${folder}/${number}\nview_index_dir = ${folder}/${number}
[cluster]\nn = 3\nq = 1\n[chttpd]\nport = ${6000 + 100 * number}\n[smoosh]\nstate_dir = ${folder}/${number}
[admins]\nadmin = secret\n`,
    });
    const files = ["-couch_ini", join(couchdb, "etc/default.ini"), join(own, "local.ini")];
    return () => run(join(couchdb, "bin/couchdb"), files, { COUCHDB_ARGS_FILE: join(own, "vm.args") });
  });

  const running = new Map();
  async function runOnly(...numbers) {
    for (const number of [1, 2, 3].filter((other) => !numbers.includes(other))) {
      await running.get(number)?.();
      running.delete(number);
    }
    for (const number of numbers.filter((other) => !running.has(other))) running.set(number, starts[number - 1]());
    await eventually(() => Promise.all(numbers.map((number) => ask(number, "/"))));
    for (const number of numbers) await ask(numbers[0], `/_node/_local/_nodes/${nameOf(number)}`, "PUT");
    for (const number of numbers) {
      await eventually(async () => expect((await ask(number, "/_membership")).all_nodes).toEqual(numbers.map(nameOf)));
    }
  }
  await runOnly(1, 2, 3);
  return runOnly;
}

test("across a split, one copy wins a claim, a deploy stands, and a deleted key stays deleted", async () => {
  const runOnly = await openNodes();
  const home = folderWith();
  const storeAt = (number) => openCouchDbStore(`http://admin:secret@127.0.0.1:${6000 + 100 * number}/fw`, home);
  const minority = await eventually(() => storeAt(1));
  const majority = await eventually(() => storeAt(2));
  await majority.namespaces.ensure("leaver");
  await majority.releases.makeLive(release());
  // A read of all three copies repairs any that lags.
  for (const id of ["function%3Aguest%2Fhello", "namespace%3Aleaver"]) await ask(1, `/fw/${id}?r=3`);
  const claimAt = (store, token) => store.delivery.claim("call/1", token).catch(() => false);

  await runOnly(2, 3);
  const deployed = release({ version: "0.0.2" });
  await majority.releases.makeLive(deployed);
  await majority.namespaces.remove("leaver");
  const claims = [await claimAt(majority, "one")];

  await runOnly(1);
  const noQuorum = "too few of its nodes";
  await expect(minority.namespaces.put({ name: "leaver", key: "new:key" })).rejects.toThrow(noQuorum);
  await expect(minority.releases.remove("guest", "hello")).rejects.toThrow(noQuorum);
  claims.push(await claimAt(minority, "other"));
  expect(claims.filter(Boolean)).toHaveLength(1);

  await runOnly(1, 2, 3);
  // Left to itself, CouchDB would now serve the minority's longer branches.
  await eventually(async () => {
    expect(await ask(2, "/fw/function%3Aguest%2Fhello?conflicts=true")).toHaveProperty("_conflicts");
    expect(await ask(2, "/fw/namespace%3Aleaver")).toMatchObject({ name: "leaver" });
  });
  await eventually(async () => {
    for (const store of [majority, minority]) {
      await store.revision();
      expect([await store.namespaces.list(), await store.releases.getLive("guest", "hello")]).toEqual([[], deployed]);
    }
  });
});

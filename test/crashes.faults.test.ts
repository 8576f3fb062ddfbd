import { globSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheKey, processTree } from "@fireworks/native";
import { expect, test } from "vitest";
import { eventually, isRunning, jailsIn, recorder, usePlatform } from "./support/platform.ts";
import { snapshotsIn } from "./support/restores.ts";

const platform = usePlatform({ FW_DRAIN_SECONDS: "60" });
const neighbour = usePlatform();

const QUICK = ["--no-warmup", "--spares", "0"];
const answering = (answer) => `exports.main = async ({ url }) => (url && (await fetch(url)), { answer: ${answer} })`;
const start = async (name, parameters) =>
  (await platform.fw.api("POST", `namespaces/_/actions/${name}`, parameters)).activationId;
const recordOf = (id) => eventually(() => platform.fw.api("GET", `namespaces/_/activations/${id}`));

/** Kills the platform, starts it again, and checks that nothing of the dead one is left. */
async function crash() {
  const { fw } = platform;
  const { pid } = fw.status;
  process.kill(pid, "SIGSTOP");
  const work = globSync("work/*", { cwd: fw.home });
  const [processes, jails] = [await processTree(pid), jailsIn(fw.home)];
  process.kill(pid, "SIGKILL");
  await eventually(() => expect(isRunning(pid)).toBe(false));
  await fw.up();
  expect(processes.filter(isRunning)).toEqual([]);
  const groups = globSync(`{,*/}fireworks-${cacheKey(fw.home).slice(0, 8)}/*`, { cwd: "/sys/fs/cgroup" });
  const now = [...jailsIn(fw.home), ...groups, ...globSync("work/*", { cwd: fw.home })];
  expect(now.filter((name) => [...jails, ...work].some((old) => name.endsWith(old)))).toEqual([]);
}

/** Tells `url` of its arrival in the stage, and waits there. It never gets past the last, so it cannot go live. */
const stuckIn = (stage, url) => `
  import { afterRestore, beforeSnapshot } from "fireworks";
  const pass = (here) => [${JSON.stringify(stage)}, "restore a clone"].includes(here) && fetch("${url}/" + here);
  await pass("load");
  beforeSnapshot(() => pass("snapshot"));
  afterRestore(() => pass("restore a clone"));
  export const main = async () => (await pass("warm up"), { answer: 2 });`;

test("a kill in any stage of a deploy keeps the acknowledged version, and spares another installation", async () => {
  const { fw } = platform;
  await neighbour.deploy("other.js", answering(0), ...QUICK);
  await neighbour.fw.call("other");
  await platform.deploy("kept.js", answering(1), ...QUICK);
  // No code of the function's runs in these, so the kill follows their announcement.
  const platformsOwn = ["annotate", "restore the base", "record the working set"];

  for (const stage of [...platformsOwn, "load", "warm up", "snapshot", "restore a clone"]) {
    const gate = await recorder({ hold: true });
    const reply = await fetch(`${fw.status.url}/api/v1/namespaces/_/actions/kept?overwrite=true`, {
      method: "PUT",
      headers: { authorization: `Bearer ${fw.status.key}`, accept: "application/x-ndjson" },
      body: JSON.stringify({
        exec: { kind: "nodejs", code: stuckIn(stage, `http://host.fw.internal:${gate.port}`) },
        options: { allow: [`host:${gate.port}`], warmup: [{}], warmupNetwork: true },
      }),
    });
    const progress = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    if (platformsOwn.includes(stage)) {
      for (let heard = ""; !heard.includes(`"${stage}"`); ) {
        const { done, value } = await progress.read();
        expect(done, `the deploy ended before "${stage}": ${heard}`).toBe(false);
        heard += value;
      }
    } else {
      await eventually(() => expect(gate.paths).toEqual([encodeURI(`/${stage}`)]));
    }
    await crash();
    expect((await fw.api("GET", "namespaces/_/actions/kept")).version, stage).toBe("0.0.1");
    expect(await fw.call("kept"), stage).toEqual({ answer: 1 });
    expect(snapshotsIn(fw.home), stage).toHaveLength(1);
  }

  await platform.deploy("kept.js", answering(3), ...QUICK);
  await crash();
  expect(await fw.call("kept")).toEqual({ answer: 3 });
  expect((await neighbour.fw.post("other")).headers.get("x-fw-start")).toBe("warm");
});

test("after a kill, a call that was running is recorded as lost or retried, and one that was waiting runs", async () => {
  const { port, paths, release } = await recorder({ hold: true });
  const flags = [...QUICK, "--max-clones", "1", "--allow", `host:${port}`];
  await platform.deploy("once.js", answering(1), ...flags);
  await platform.deploy("again.js", answering(2), ...flags, "--retries", "1");
  const at = (path) => ({ url: `http://host.fw.internal:${port}/${path}` });
  const ids = [await start("once", at("running")), await start("again", at("retried"))];
  await eventually(() => expect(paths).toHaveLength(2));
  ids.push(await start("once", at("waiting")));

  await crash();
  release();
  expect(await Promise.all(ids.map(recordOf))).toMatchObject([
    { failure: { code: "INVOKER_LOST" } },
    { attempts: 2, response: { result: { answer: 2 } } },
    { attempts: 1, response: { result: { answer: 1 } } },
  ]);
  expect(paths.sort()).toEqual(["/retried", "/retried", "/running", "/waiting"]);
});

test("after a kill, sequences go on, no step runs twice, and each answered call has its record", async () => {
  const { fw } = platform;
  const { port, paths, release } = await recorder({ hold: true });
  const step = `exports.main = async ({ url, n }) => (await fetch(url + n), { url, n: n + 1 })`;
  await platform.deploy("step.js", step, ...QUICK, "--max-clones", "1", "--allow", `host:${port}`);
  await fw.json("sequence", "twice", "step", "step");
  const ids = [];
  for (const name of ["running", "waiting"]) {
    ids.push(await start("twice", { url: `http://host.fw.internal:${port}/${name}`, n: 0 }));
    await eventually(() => expect(paths).toEqual(["/running0"]));
  }
  await platform.deploy("quick.js", answering(5), ...QUICK);
  const answered = (await fw.post("quick")).headers.get("x-fw-activation-id");
  const site = `require("http").createServer((_, response) => response.write("begun")).listen(3000)`;
  await platform.deploy("site.js", site, ...QUICK);
  const begun = (await fw.request("site")).headers.get("x-fw-activation-id");

  await crash();
  release();
  expect(await Promise.all([...ids, answered, begun].map(recordOf))).toMatchObject([
    { failure: { code: "INVOKER_LOST" } },
    { response: { result: { n: 2 } } },
    { response: { success: true } },
    { failure: { code: "INVOKER_LOST" }, http: { method: "GET", path: "/" } },
  ]);
  expect(paths).toEqual(["/running0", "/waiting0", "/waiting1"]);
});

test("SIGTERM refuses new calls, and lets those in flight finish", async () => {
  const { fw } = platform;
  const { port, paths, release } = await recorder({ hold: true });
  await platform.deploy("once.js", answering(3), ...QUICK, "--allow", `host:${port}`);
  const inFlight = fw.call("once", { url: `http://host.fw.internal:${port}/` });
  await eventually(() => expect(paths).toHaveLength(1));
  process.kill(fw.status.pid, "SIGTERM");
  await eventually(async () => expect((await fetch(`${fw.status.url}/healthz`)).status).toBe(503));
  release();
  expect(await inFlight).toEqual({ answer: 3 });
  await eventually(() => expect(isRunning(fw.status.pid)).toBe(false));
  expect(jailsIn(fw.home)).toEqual([]);
});

test("a snapshot that is damaged or removed while the platform runs is rebuilt", async () => {
  const { fw } = neighbour;
  await fw.json("delete", "other");
  await neighbour.deploy("other.js", answering(4), ...QUICK, "--fresh");
  const harms = [
    (folder) => writeFileSync(join(folder, "memory"), Buffer.alloc(32 * 2 ** 20, 0xcc), { flag: "r+" }),
    (folder) => truncateSync(join(folder, "state"), 100),
    (folder) => rmSync(folder, { recursive: true }),
  ];
  for (const harm of harms) {
    await eventually(() => expect(snapshotsIn(fw.home)).toHaveLength(1));
    harm(snapshotsIn(fw.home)[0].folder);
    expect(await fw.call("other")).toEqual({ answer: 4 });
  }
  expect(neighbour.log().match(/rebuilding the snapshot of other/g)).toHaveLength(harms.length);
});

import { createReadStream, readFileSync, readlinkSync, statSync } from "node:fs";
import { chmod, link, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { GUEST_CODE_ROOT, MIB } from "@fireworks/core";
import { cgroupVersion } from "@fireworks/sandbox";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { annotate } from "../annotator/src/index.ts";
import { invokeAgent } from "../snapshotter/src/call.ts";
import { Guest } from "../snapshotter/src/guest.ts";
import { isRunning } from "./support/platform.ts";
import { openVmHost } from "./support/vm-host.ts";

const SIZE = { memoryMb: 256, cpus: 1, diskMb: 32 };
const VERSION = { name: "probe", version: "0.0.1", size: SIZE };

const PROBE = `
  const fs = require("fs");
  fs.writeFileSync("/tmp/notes", "load");
  let calls = 0;
  exports.main = async ({ note }) => {
    const file = fs.openSync("/tmp/notes", "a");
    fs.writeSync(file, " " + note);
    fs.fsyncSync(file);
    const random = fs.readFileSync("/proc/sys/kernel/random/uuid", "utf8");
    return { calls: ++calls, notes: fs.readFileSync("/tmp/notes", "utf8"), random, now: Date.now() };
  };
  exports.mmds = async () => {
    const ask = (path, init) => fetch("http://169.254.77.1" + path, init);
    const ttl = { "X-metadata-token-ttl-seconds": "60" };
    const token = await (await ask("/latest/api/token", { method: "PUT", headers: ttl })).text();
    const reply = await ask("/fireworks", { headers: { "X-metadata-token": token, Accept: "application/json" } });
    return { identity: await reply.json(), withoutToken: (await ask("/fireworks")).status };
  };
  exports.entry = (p) => (p.mmds ? exports.mmds() : exports.main(p));`;

async function digest(folder) {
  let sum = 0;
  for (const name of (await readdir(folder)).sort()) {
    for await (const chunk of createReadStream(join(folder, name), { highWaterMark: MIB })) sum = crc32(chunk, sum);
  }
  return sum;
}

const statusOf = (pid, field) =>
  new RegExp(`^${field}:\\s*(\\S*)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

function limitsOf(pid) {
  const groups = readFileSync(`/proc/${pid}/cgroup`, "utf8");
  const read = (controller, file) => {
    const [, group] = new RegExp(`^\\d+:${controller && `(?:\\w+,)*${controller}(?:,\\w+)*`}:(.*)$`, "m").exec(groups);
    return Number.parseInt(readFileSync(join("/sys/fs/cgroup", controller, group, file), "utf8"), 10);
  };
  return cgroupVersion() === 2
    ? { memory: read("", "memory.max"), cpuQuota: read("", "cpu.max") }
    : { memory: read("memory", "memory.limit_in_bytes"), cpuQuota: read("cpu", "cpu.cfs_quota_us") };
}

/** What every VMM must do. Returns a way to start clones, for tests of what only one of them does. */
export function vmmContract(vmm: string) {
  const stack = new AsyncDisposableStack();
  let bench: Awaited<ReturnType<typeof openVmHost>>;
  let base: string;
  let layered: string;
  let codeDrive: string;
  let baseDigest: number;

  const launch = (plan) => Guest.launch(bench.host, { size: SIZE, allow: [], codeDrive, willSnapshot: false, ...plan });
  const clone = (plan = {}) => launch({ from: layered, ...plan });
  const call = async ({ agent }, input) => {
    const request = { version: VERSION, activationId: "0", env: {}, timeoutMs: 120_000, warmup: false };
    const { status, body } = await invokeAgent(agent, { ...request, input: JSON.stringify(input) });
    expect(status, body).toBe("success");
    return JSON.parse(body);
  };

  beforeAll(async () => {
    bench = await openVmHost(stack, vmm);
    expect(bench.host.vmm.choice.name).toBe(vmm);
    [base, layered] = [await bench.folder("base"), await bench.folder("layered")];
    await using booted = await launch({ willSnapshot: true, codeDrive: await bench.pack(await bench.folder("empty")) });
    await booted.startAgent(bench.host, "nodejs");
    await booted.snapshot(base);
    baseDigest = await digest(base);

    const root = await bench.folder("source");
    await writeFile(join(root, "probe.js"), PROBE);
    const { entry } = await annotate({ runtime: "nodejs", root, entryFile: "probe.js", handler: "entry", jit: false });
    codeDrive = await bench.pack(root);
    await using restored = await launch({ from: base, willSnapshot: true });
    await restored.init.mountCode();
    const place = { root: GUEST_CODE_ROOT, entry, handler: "entry", style: "openwhisk" };
    restored.agent.send({ type: "load", ...place, jit: false, env: {}, withheldSecrets: [] });
    await restored.agent.expect("loaded", 120_000);
    await restored.snapshot(layered);
  });
  afterEach(async () => expect(await bench.leftovers()).toEqual([]));
  afterAll(() => stack.disposeAsync());

  test("memory files are sparse, and a layer leaves its base as it was", async () => {
    for (const folder of [base, layered]) {
      const { size, blocks } = statSync(join(folder, "memory"));
      expect(size).toBe(SIZE.memoryMb * MIB);
      expect(blocks * 512).toBeLessThan(0.8 * size);
    }
    expect(await digest(base)).toBe(baseDigest);
  });

  test("clones start from the snapshot's memory and drive, and keep their changes to themselves", async () => {
    const before = await digest(layered);
    await using one = await clone();
    await using other = await clone();
    const results = [await call(one, { note: "a" }), await call(other, { note: "b" }), await call(one, { note: "c" })];
    expect(results).toMatchObject([
      { calls: 1, notes: "load a" },
      { calls: 1, notes: "load b" },
      { calls: 2, notes: "load a c" },
    ]);
    expect(results[0].random).not.toBe(results[1].random);
    expect(await digest(layered)).toBe(before);
  });

  test("a clone's clock is set to the host's", async () => {
    const snapshotTaken = statSync(join(layered, "state")).mtimeMs;
    const launched = Date.now();
    await using guest = await clone();
    const { now } = await call(guest, {});
    // A clock that went on from the snapshot would be behind by all the time since.
    expect(Math.abs(now - Date.now())).toBeLessThan(launched - snapshotTaken);
  });

  test("MMDS version 2 tells each clone who it is", async () => {
    await using one = await clone({ inbox: "first" });
    await using other = await clone({ inbox: "second" });
    const answers = await Promise.all([one, other].map((guest) => call(guest, { mmds: true })));
    expect(answers).toMatchObject([
      { identity: { inbox: "first" }, withoutToken: 401 },
      { identity: { inbox: "second" }, withoutToken: 401 },
    ]);
    expect(answers[0].identity.clone).not.toBe(answers[1].identity.clone);
  });

  test("clones share the memory file's clean pages, and the file stays root's", async () => {
    await using one = await clone();
    await using other = await clone();
    for (const guest of [one, other]) await call(guest, {});
    const { ino, uid } = statSync(join(layered, "memory"));
    const mappings = readFileSync(`/proc/${one.pid}/smaps`, "utf8").split(/^(?=[0-9a-f]+-)/m);
    const ofTheFile = mappings.filter((text) => new RegExp(`^\\S+ rw-p \\S+ \\S+ ${ino} `).test(text)).join("");
    const sharedKb = [...ofTheFile.matchAll(/^Shared_\w+:\s+(\d+)/gm)].reduce((sum, [, kb]) => sum + Number(kb), 0);
    expect(sharedKb).toBeGreaterThan(4096);
    expect(uid).toBe(0);
  });

  test("each VMM has its own unprivileged user, namespace and limits", async () => {
    await using one = await clone();
    await using other = await clone();
    const pids = [process.pid, one.pid, other.pid];
    expect(new Set(pids.map((pid) => statusOf(pid, "Uid"))).size).toBe(3);
    expect(new Set(pids.map((pid) => readlinkSync(`/proc/${pid}/ns/net`))).size).toBe(3);
    expect(Number(statusOf(one.pid, "CapEff"))).toBe(0);
    const memory = (SIZE.memoryMb + 2 * bench.host.vmm.overheadMb) * MIB;
    expect(limitsOf(one.pid)).toEqual({ memory, cpuQuota: 150_000 });
  });

  test("a VMM that dies ends its agent with a named error", async () => {
    await using guest = await clone();
    process.kill(guest.pid, "SIGKILL");
    expect(await guest.agent.ended).toMatchObject({ code: "VMM_EXITED", message: expect.stringContaining("SIGKILL") });
  });

  test("disposing ends the VMM", async () => {
    const guest = await clone();
    await guest[Symbol.asyncDispose]();
    expect(isRunning(guest.pid)).toBe(false);
  });

  test("a damaged snapshot is refused with a named error", async () => {
    const damaged = await bench.folder("damaged");
    for (const name of ["memory", "scratch.img"]) await link(join(layered, name), join(damaged, name));
    await writeFile(join(damaged, "state"), "not a snapshot");
    await chmod(join(damaged, "state"), 0o444);
    await expect(launch({ from: damaged })).rejects.toMatchObject({
      code: expect.stringMatching(/^VMM_(REFUSED|EXITED)$/),
    });
  });

  return { clone, statusOf, memoryFile: () => join(layered, "memory") };
}

import { globSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { testCloneRules } from "./support/clone-rules.ts";
import { eventually, isRunning, jailsIn, recorder, usePlatform } from "./support/platform.ts";

const platform = usePlatform({ FW_MEMORY_MB: "4096" });

test("Firecracker is chosen where KVM works, and fw doctor finds no fault", async () => {
  expect(platform.fw.status).toMatchObject({ vmm: "firecracker", accel: "kvm" });
  const checks = await platform.fw.json("doctor");
  expect(checks.filter(({ status }) => status !== "ok")).toEqual([]);
  expect(checks.find(({ name }) => name === "VMM").detail).toContain("Firecracker");
});

const SOURCES = {
  "node.js": `
    const http = require("http");
    function total(n) { let sum = 0; for (let i = 0; i < n; i++) sum += i * i; return sum; }
    const get = (url) => new Promise((done, fail) => http.get(url, (reply) => reply.on("data", (text) => done(String(text)))).on("error", fail));
    exports.main = async (p) => ({ id: p.id, total: total(p.n), random: Math.random(), text: p.url && (await get(p.url)) });`,
  "python.py": `import random, urllib.request
def total(n):
    result = 0
    for i in range(n):
        result += i * i
    return result
def main(p):
    text = p.get("url") and urllib.request.urlopen(p["url"]).read().decode()
    return {"id": p.get("id"), "total": total(p["n"]), "random": random.random(), "text": text}
`,
};

test.for(Object.entries(SOURCES))(
  "%s: compiled, and called in concurrent clones behind NAT",
  async ([file, source]) => {
    const { port, paths } = await recorder();
    const flags = ["--fresh", "--spares", "0", "--warmup", '{"n":20000}', "--allow", `host:${port}`];
    const { name, snapshot, jit } = await platform.deploy(file, source, ...flags);
    expect([snapshot.stage, jit.compiled]).toEqual(["post-jit", expect.arrayContaining(["total"])]);

    const ids = ["a", "b", "c", "d"];
    const results = await Promise.all(
      ids.map((id) => platform.fw.call(name, { id, n: 100, url: `http://host.fw.internal:${port}/${id}` })),
    );
    expect(results).toMatchObject(ids.map((id) => ({ id, total: 328_350, text: "ok" })));
    expect(new Set(results.map(({ random }) => random)).size).toBe(ids.length);
    expect(paths.sort()).toEqual(ids.map((id) => `/${id}`));
  },
);

describe("a clone answers as a new process would", () => testCloneRules(usePlatform({ FW_MEMORY_MB: "4096" })));

test("the platform's VMs are jailed, and fw down leaves none", async () => {
  const { fw } = platform;
  await platform.deploy("kept.js", "exports.main = () => ({ ok: true })", "--spares", "0");
  expect(await fw.call("kept")).toEqual({ ok: true });
  await eventually(async () => expect(await fw.vmmPids()).toHaveLength(1));
  const [pid] = await fw.vmmPids();
  expect(readFileSync(`/proc/${pid}/root/firecracker.pid`, "utf8")).toBe(String(pid));
  await fw.json("down");
  expect([isRunning(pid), jailsIn(fw.home)]).toEqual([false, []]);
});

test("VMs die with a platform that is killed", async () => {
  const { fw } = platform;
  await fw.up();
  await fw.call("kept");
  const pids = await fw.vmmPids();
  expect(pids).not.toEqual([]);
  process.kill(fw.status.pid, "SIGKILL");
  await eventually(() => expect(pids.filter(isRunning)).toEqual([]));
  await fw.json("down");
});

test("a snapshot that another VMM made is rebuilt, and the log says why", async () => {
  const { fw } = platform;
  const manifests = globSync("snapshots/*/manifest.json", { cwd: fw.home });
  for (const path of manifests) {
    const text = readFileSync(`${fw.home}/${path}`, "utf8").replace("firecracker (kvm)", "qemu (kvm)");
    await fw.write({ [`home/${path}`]: text });
  }
  await fw.up();
  expect(await fw.call("kept")).toEqual({ ok: true });
  expect(platform.log()).toContain(
    "rebuilding the snapshot of kept 0.0.1: its VMM was qemu (kvm), and is now firecracker (kvm)",
  );
});

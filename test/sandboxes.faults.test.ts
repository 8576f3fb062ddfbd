/** One installation, as its operator moves it from sandbox to sandbox. */
import { copyFileSync, globSync } from "node:fs";
import { join } from "node:path";
import { parseSettings } from "@fireworks/core";
import { ensureRunsc } from "@fireworks/deploy";
import { beforeAll, expect, test } from "vitest";
import { eventually, recorder, usePlatform } from "./support/platform.ts";
import { snapshotsIn } from "./support/restores.ts";

const platform = usePlatform({ FW_VMM: "process" });
const QUICK = ["--no-warmup", "--spares", "0"];
let tenantKey: string;

beforeAll(async () => {
  ({ key: tenantKey } = await platform.fw.json("namespace", "create", "tenant"));
  await platform.fw.write({ "answer.js": "exports.main = () => ({ answer: 42 })" });
});

async function restartWith(settings) {
  await platform.fw.json("down");
  Object.assign(platform.fw.env, { FW_TRUST_TENANTS: "", FW_RUNSC: "", ...settings });
  return platform.fw.up();
}

async function tenantDeploys() {
  const asTenant = { FW_URL: platform.fw.status.url, FW_KEY: tenantKey };
  return JSON.parse((await platform.fw.run(["deploy", "answer.js", ...QUICK, "--json"], "", asTenant)).stdout);
}

async function tenantCalls() {
  const reply = await platform.fw.request("answer", { headers: { authorization: `Bearer ${tenantKey}` } });
  return { status: reply.status, ...(await reply.json()) };
}

test("plain processes run a tenant's function only once the operator trusts tenants", async () => {
  expect(await tenantDeploys()).toMatchObject({ reason: "NO_BOUNDARY", error: expect.stringContaining("(process)") });
  await restartWith({ FW_TRUST_TENANTS: "on" });
  expect(await tenantDeploys()).toMatchObject({ version: "0.0.1" });
  expect(await tenantCalls()).toEqual({ status: 200, answer: 42 });
});

test("emulated microVMs refuse a tenant's deploys and calls, and serve the operator", async () => {
  const { accel } = await restartWith({ FW_VMM: "qemu" });
  await platform.fw.deploy("answer.js", ...QUICK);
  expect(await platform.fw.call("answer")).toEqual({ answer: 42 });
  if (accel === "kvm") {
    expect(await tenantCalls()).toEqual({ status: 200, answer: 42 });
    return;
  }
  const refusal = { reason: "NO_BOUNDARY", error: expect.stringContaining("(qemu, emulated)") };
  expect(await tenantDeploys()).toMatchObject(refusal);
  expect(await tenantCalls()).toMatchObject({ status: 403, ...refusal });
});

test("on gVisor the microVM's snapshot is rebuilt, and the tenant is served", async () => {
  expect(await restartWith({ FW_VMM: "gvisor" })).toMatchObject({ vmm: "gvisor", accel: "native" });
  expect(await platform.fw.call("answer")).toEqual({ answer: 42 });
  expect(platform.log()).toMatch(/rebuilding the snapshot of answer 0\.0\.1: its VMM was qemu .* is now gvisor/);
  expect(await tenantCalls()).toEqual({ status: 200, answer: 42 });
});

test("FW_RUNSC names another runsc, for which snapshots are rebuilt", async () => {
  const runsc = join(platform.fw.folder, "my runsc");
  copyFileSync(await ensureRunsc(parseSettings(process.env), console.error), runsc);
  await restartWith({ FW_RUNSC: runsc });
  expect(await platform.fw.call("answer")).toEqual({ answer: 42 });
  expect(platform.log()).toContain("rebuilding the snapshot of answer 0.0.1: its guest image was");
  expect(JSON.stringify(await platform.fw.json("doctor"))).toContain("my runsc");
});

test("a call whose snapshot is evicted can still read its files, which go when it has ended", async () => {
  await restartWith({ FW_SNAPSHOT_QUOTA_MB: "1" });
  const gate = await recorder({ hold: true });
  const reader = {
    "index.js": `exports.main = async ({ url }) => {
      await fetch(url);
      return { text: require("fs").readFileSync("data/late.txt", "utf8") };
    }`,
    "data/late.txt": "still here",
  };
  await platform.deploy("reader", reader, ...QUICK, "--fresh", "--allow", `host:${gate.port}`);
  const [{ folder }] = snapshotsIn(platform.fw.home);
  const inFlight = platform.fw.call("reader", { url: `http://host.fw.internal:${gate.port}/` });
  await eventually(() => expect(gate.paths).toHaveLength(1));
  await platform.fw.deploy("answer.js", ...QUICK);
  expect(snapshotsIn(platform.fw.home).map((snapshot) => snapshot.folder)).not.toContain(folder);

  gate.release();
  expect(await inFlight).toEqual({ text: "still here" });
  await eventually(() => expect(globSync("work/*", { cwd: platform.fw.home })).toEqual([]));
});

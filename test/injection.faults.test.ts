import { randomUUID } from "node:crypto";
import { globSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { BuildStages } from "@fireworks/core";
import { invokeAgent } from "@fireworks/sandbox";
import * as fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Builder } from "../packages/builder/src/index.ts";
import { Network } from "../packages/network/src/network.ts";
import { Slot } from "../packages/network/src/slot.ts";
import { Agent } from "../packages/sandbox/src/agent/agent.ts";
import { Cgroups } from "../packages/sandbox/src/guest/cgroups.ts";
import { Enclosure } from "../packages/sandbox/src/guest/enclosure.ts";
import { InitLink } from "../packages/sandbox/src/guest/init-link.ts";
import { Standbys } from "../packages/sandbox/src/guest/standbys.ts";
import { VmmProcess } from "../packages/sandbox/src/guest/vmm-process.ts";
import { Qmp } from "../packages/sandbox/src/qemu/qmp.ts";
import { openSqliteStore } from "../packages/store/src/index.ts";
import { Bases, openTemplates, type Templates } from "../snapshotter/src/index.ts";
import { TemplateFolders } from "../snapshotter/src/template-folders.ts";
import { RUNS_LONG_CASES } from "./support/long-cases.ts";
import { eventually, isRunning, standbysIn } from "./support/platform.ts";
import { openSandboxHost } from "./support/sandbox-host.ts";

const SEED = Number(process.env.FW_TEST_SEED ?? 8);
const STEPS = [
  [Network, "takeSlot"],
  [Slot, "allow", "seal", "unseal", "sealedAttempts"],
  [Enclosure, "addScratchDrive", "addOwnFile", "collectSnapshot"],
  [Cgroups, "create", "limit"],
  [VmmProcess, "printed"],
  [Qmp, "execute", "migrate"],
  [InitLink, "hello", "mountCode", "freeze", "hangUp"],
  [Agent, "expect"],
  [BuildStages, "run"],
  [TemplateFolders, "adopt"],
];
/** These return what their caller must release, which it could not do if they failed afterwards. */
const FAIL_ONLY_BEFORE = /takeSlot|restore the base|adopt/;

let bench: Awaited<ReturnType<typeof openSandboxHost>>;
let templates: Templates;
let builder: Builder;
let seen: string[] = [];
let fault: { step: string; isAfter: boolean; hasStruck?: boolean } | undefined;

/** Standbys are made in the background, where they would meet the faults that are meant for the work. */
const takeStandby = vi.spyOn(Standbys.prototype, "take").mockReturnValue(undefined);

beforeAll(() => {
  for (const [owner, ...methods] of STEPS) {
    for (const method of methods) {
      const real = owner.prototype[method];
      vi.spyOn(owner.prototype, method).mockImplementation(async function (...args) {
        const step = `${owner.name}.${method} ${/^[a-z][\w -]+$/.test(args[0] ?? "") && owner !== Cgroups && method !== "adopt" ? args[0] : ""}`;
        seen.push(step);
        if (fault?.step !== step || fault.hasStruck) return real.apply(this, args);
        fault.hasStruck = true;
        if (fault.isAfter && !FAIL_ONLY_BEFORE.test(step)) await real.apply(this, args);
        throw new Error("injected");
      });
    }
  }
});

const version = {
  ...{ id: randomUUID(), namespace: "guest", name: "f", version: "0.0.1", runtime: "nodejs", parameters: "{}" },
  ...{ code: { format: "file", sha256: "" }, env: {}, secrets: [], jit: false, timeoutMs: 60_000 },
  size: { memoryMb: 256, cpus: 1, diskMb: 0 },
  warmup: { samples: ["{}"], network: false },
};
const source = Buffer.from('require("fireworks").afterRestore(() => {}); exports.main = () => ({ ok: 1 })');

async function deploy() {
  const { signal } = new AbortController();
  const stages = new BuildStages(signal);
  // A version that has its bundle would skip most steps of the build.
  const unbuilt = { ...version, id: randomUUID() };
  await using code = await builder.build({ version: unbuilt, allow: [], reuse: {}, stages, signal });
  return await templates.make({ version, secrets: {}, loadSecrets: {}, allow: () => ["host:9"], signal }, code, stages);
}

async function holdings() {
  const descriptors = readdirSync("/proc/self/fd").flatMap((name) => {
    try {
      return readlinkSync(`/proc/self/fd/${name}`);
    } catch {
      return [];
    }
  });
  return {
    enclosures: await bench.leftovers(),
    children: readFileSync(`/proc/self/task/${process.pid}/children`, "utf8"),
    work: globSync("work/*", { cwd: bench.settings.home }),
    namespaces: descriptors.filter((target) => target.startsWith("net:")).length,
    sockets: descriptors.filter((target) => target.startsWith("socket:")).length,
    files: descriptors.filter((target) => target.startsWith("/")).sort(),
  };
}

/** What is held once the pool of network slots has been refilled. */
async function steadyHoldings() {
  let [last, times] = ["", 0];
  await eventually(async () => {
    const now = JSON.stringify(await holdings());
    [last, times] = [now, now === last ? times + 1 : 0];
    expect(times).toBeGreaterThan(10);
  });
  return JSON.parse(last);
}

/** Fails each kind of step that `work` takes, before or after its effect as the seed says. Returns those that it survived. */
async function failEachStep(work) {
  await work();
  seen = [];
  await work();
  const [steps, baseline, survived] = [[...new Set(seen)], await steadyHoldings(), []];
  const moments = await fc.sample(fc.boolean(), { seed: SEED, numRuns: steps.length });
  for (const [index, step] of steps.entries()) {
    fault = { step, isAfter: moments[index] };
    await work().then(
      () => survived.push(step),
      // QEMU's first commands are sent together, so with one of them missing it refuses the snapshot by itself.
      (error) => expect(error.message).toMatch(step.includes("capabilities") ? /injected|QEMU/ : "injected"),
    );
    expect(fault.hasStruck, step).toBe(true);
    fault = undefined;
    expect(await bench.leftovers(), step).toEqual([]);
  }
  await eventually(async () => expect(await holdings()).toEqual(baseline));
  return { steps, survived };
}

describe.for([
  { vmm: "gvisor", deploySteps: 18, restoreSteps: 6 },
  { vmm: "qemu", deploySteps: 25, restoreSteps: 10 },
])("on $vmm", ({ vmm, deploySteps, restoreSteps }) => {
  const stack = new AsyncDisposableStack();
  beforeAll(async () => {
    bench = await openSandboxHost(stack, vmm);
    const { settings, assets, sandbox } = bench;
    const bases = new Bases({ ...bench, guests: sandbox.guests });
    const store = stack.use(await openSqliteStore(settings.home));
    version.code.sha256 = await store.code.put([source]);
    templates = await openTemplates(bench);
    builder = await Builder.open({ settings, assets, sandbox, store, bases });
  });
  afterAll(() => stack.disposeAsync());

  test.runIf(vmm === "gvisor" || RUNS_LONG_CASES)(
    "a deploy that fails at any step reports it and leaks nothing",
    async () => {
      const { steps, survived } = await failEachStep(deploy);
      expect(steps.length).toBeGreaterThan(deploySteps);
      expect(survived).toEqual([]);
    },
  );

  test("a restore that fails at any step reports it and leaks nothing, and the next one works", async () => {
    const template = await deploy();
    const restore = async () => {
      await using clone = await template.clone({});
      const call = { version, activationId: "0", input: "{}", env: {}, timeoutMs: 60_000, warmup: false };
      expect((await invokeAgent(clone.agent, call)).body).toBe('{"ok":1}');
    };
    const { steps, survived } = await failEachStep(restore);
    expect(steps.length).toBeGreaterThan(restoreSteps);
    expect(survived).toEqual([]);
    await restore();
  });

  test.runIf(vmm === "gvisor")("a restore that fails in a standby ends that sandbox", async () => {
    const template = await deploy();
    takeStandby.mockReset();
    onTestFinished(() => takeStandby.mockReturnValue(undefined));
    await (await template.clone({}))[Symbol.asyncDispose]();
    const standbys = () => standbysIn(bench.settings.home).map(({ pid }) => pid);
    for (const step of ["Slot.allow ", "VmmProcess.printed ", "InitLink.hello "]) {
      await eventually(() => expect(standbys()).toHaveLength(2));
      const before = standbys();
      fault = { step, isAfter: false };
      await expect(template.clone({})).rejects.toThrow("injected");
      fault = undefined;
      expect(before.filter(isRunning), step).toHaveLength(1);
      await eventually(async () => expect(await bench.leftovers(), step).toEqual([]));
    }
  });
});

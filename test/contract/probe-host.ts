import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { invokeAgent } from "@fireworks/sandbox";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { annotate } from "../../annotator/src/index.ts";
import { eventually, isRunning, standbysIn } from "../support/platform.ts";
import { openSandboxHost } from "../support/sandbox-host.ts";

export const SIZE = { memoryMb: 256, cpus: 1, diskMb: 32 };
const VERSION = { name: "probe", version: "0.0.1", size: SIZE };
const STEP_MS = 120_000;

/** Has a machine that has loaded probe.cjs do one of its deeds. */
export async function ask({ agent }, deed, parameters = {}) {
  const request = { version: VERSION, activationId: "0", env: {}, timeoutMs: STEP_MS, warmup: false };
  const { status, body } = await invokeAgent(agent, { ...request, input: JSON.stringify({ deed, ...parameters }) });
  expect(status, body).toBe("success");
  return JSON.parse(body);
}

/**
 * Opens a sandbox for the file's tests, with probe.cjs packed for it. If it has guests, they get two snapshots, as a
 * deploy makes them: `base`, of an agent with no code, and on top of that `loaded`.
 */
export function useProbeHost(vmm: string, options = {}) {
  const stack = new AsyncDisposableStack();
  let code: string;
  const entry = "probe.cjs";
  const planOf = (plan) => ({ size: SIZE, allow: [], code, ...plan });

  const probe = {
    host: undefined as Awaited<ReturnType<typeof openSandboxHost>>,
    base: undefined,
    loaded: undefined,
    launch: (plan = {}) => probe.host.sandbox.launch(planOf(plan)),
    restore: (checkpoint, plan = {}) => probe.host.sandbox.guests.restore(checkpoint, planOf(plan)),

    /** A machine with the probe loaded, by the quickest way that the sandbox has. */
    async start(plan = {}) {
      if (probe.loaded) return probe.restore(probe.loaded, plan);
      const machine = await probe.launch(plan);
      await machine.startAgent("nodejs");
      await load(machine);
      return machine;
    },

    load,

    async checkpoint(machine, name) {
      const folder = await probe.host.folder(name);
      machine.agent.send({ type: "park" });
      await machine.agent.expect("parked", STEP_MS);
      return { folder, ...(await machine.checkpoint(folder)) };
    },
  };

  async function load(machine) {
    const place = { root: await machine.mountCode(), entry, handler: "main", style: "openwhisk" };
    machine.agent.send({ type: "load", ...place, jit: false, env: {}, withheldSecrets: [] });
    await machine.agent.expect("loaded", STEP_MS);
  }

  async function makeSnapshots() {
    const noCode = await probe.host.pack(await probe.host.folder("empty"));
    await using booted = await probe.launch({ willCheckpoint: true, code: noCode });
    await booted.startAgent("nodejs");
    probe.base = await probe.checkpoint(booted, "base");

    await using restored = await probe.restore(probe.base, { willCheckpoint: true });
    await load(restored);
    await ask(restored, "note", { text: "before" });
    probe.loaded = await probe.checkpoint(restored, "loaded");
  }

  beforeAll(async () => {
    probe.host = await openSandboxHost(stack, vmm, options);
    expect(probe.host.sandbox.name).toBe(vmm);
    const root = await probe.host.folder("source");
    await copyFile(join(import.meta.dirname, "probe.cjs"), join(root, "probe.cjs"));
    await annotate({ runtime: "nodejs", root, entry: { file: entry, handler: "main" }, jit: false });
    code = await probe.host.pack(root);
    if (probe.host.sandbox.guests) await makeSnapshots();
  });
  afterEach(() => eventually(async () => expect(await probe.host.leftovers()).toEqual([])));
  afterAll(async () => {
    const standbys = standbysIn(probe.host.settings.home).map(({ pid }) => pid);
    await stack.disposeAsync();
    expect(standbys.filter(isRunning)).toEqual([]);
  });
  return probe;
}

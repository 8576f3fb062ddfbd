import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { DEFAULTS, type FunctionVersion, OPERATOR_NAMESPACE, type Settings } from "@fireworks/core";
import { ensureBuildRoot, setUpHost } from "@fireworks/deploy";
import { BootSandbox, type Clone, invokeAgent, openMicroVmHost } from "@fireworks/snapshotter";
import { pino } from "pino";

/** The baseline: the same VMM, image and agent with no snapshot. Its calls skip HTTP, which favours it. */
export class BootedVms {
  readonly #sandbox: BootSandbox;

  private constructor(sandbox: BootSandbox) {
    this.#sandbox = sandbox;
  }

  /** What it holds is released with `stack`. */
  static async open(stack: AsyncDisposableStack, settings: Settings, say: (line: string) => void): Promise<BootedVms> {
    const assets = await setUpHost(settings, say);
    const host = await openMicroVmHost({
      settings,
      assets,
      log: pino({ level: "silent" }),
      apiAddress: () => ({ host: "127.0.0.1", port: 0 }),
      ensureBuildRoot: () => ensureBuildRoot(settings, say, assets),
    });
    return new BootedVms(await BootSandbox.open(stack.use(host)));
  }

  /** Packs the file, and returns a function that boots a VM, loads the file and calls it once. */
  async prepare(file: string): Promise<(parameters: object) => Promise<Clone & { result: unknown }>> {
    const version = versionOf(file);
    const request = { version, getCode: () => readFile(file), loadSecrets: {}, progress: () => {} };
    const template = await this.#sandbox.prepare({ ...request, signal: new AbortController().signal });
    return async (parameters) => {
      await using pending = new AsyncDisposableStack();
      const vm = pending.use(await template.clone({}));
      const call = { version, activationId: "", env: {}, timeoutMs: version.timeoutMs, warmup: false };
      const { status, body } = await invokeAgent(vm.agent, { ...call, input: JSON.stringify(parameters) });
      if (status !== "success") throw new Error(`${version.name} failed in a booted VM: ${body}`);
      pending.move();
      return Object.assign(vm, { result: JSON.parse(body) });
    };
  }
}

function versionOf(file: string): FunctionVersion {
  const runtime = file.endsWith(".py") ? "python" : "nodejs";
  return {
    id: randomUUID(),
    namespace: OPERATOR_NAMESPACE,
    name: basename(file),
    version: "0.0.1",
    runtime,
    code: { sha256: "", format: "file", fileName: basename(file) },
    env: {},
    secrets: [],
    size: { memoryMb: DEFAULTS.memoryMb[runtime], cpus: 1, diskMb: 0 },
    timeoutMs: DEFAULTS.timeoutMs,
    parameters: "{}",
    warmup: { samples: [], network: false },
    jit: false,
    fresh: true,
    spares: 0,
    allow: [],
  };
}

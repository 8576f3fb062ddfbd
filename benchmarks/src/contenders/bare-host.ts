import { strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { Builder } from "@fireworks/builder";
import {
  type ApiAddress,
  BuildStages,
  type FunctionVersion,
  FwError,
  type GuestSize,
  OPERATOR_NAMESPACE,
  type Settings,
} from "@fireworks/core";
import { ensureBuildRoot, ensureLayer, ensureUv, setUpHost } from "@fireworks/deploy";
import { temporaryFolder } from "@fireworks/native";
import { invokeAgent, openSandbox } from "@fireworks/sandbox";
import { Bases, type Clone, FreshTemplates, type SnapshotHost } from "@fireworks/snapshotter";
import { openStore, type Store } from "@fireworks/store";
import { pino } from "pino";
import type { Answer, Workload } from "../faasdom.ts";
import { SCRATCH } from "../installation.ts";
import { timed } from "../measure.ts";
import type { Contender } from "./contender.ts";
import type { Deployed } from "./factors.ts";

const CALL_MS = 600_000;

/** The sandbox driven directly: no HTTP, bus, scheduler, store or control group. */
export class BareHost {
  readonly host: SnapshotHost;
  readonly #builder: Builder;
  readonly #store: Store;

  private constructor(host: SnapshotHost, builder: Builder, store: Store) {
    this.#store = store;
    this.#builder = builder;
    this.host = host;
  }

  /** What it holds is released with `stack`. */
  static async open(stack: AsyncDisposableStack, given: Settings, say: (line: string) => void): Promise<BareHost> {
    const settings: Settings = { ...given, home: await temporaryFolder(stack, SCRATCH, "fw-"), egress: "off" };
    const assets = await setUpHost(settings, say);
    const log = pino({ level: "silent" });
    const apiAddress = (): ApiAddress => ({ host: "127.0.0.1", port: 0 });
    const sandbox = stack.use(await openSandbox({ settings, assets, log, apiAddress, withoutCgroups: true }));
    const { guests } = sandbox;
    if (!guests) throw new FwError("BAD_SETTING", "The benchmark measures snapshots.", { remedy: "Unset FW_VMM." });
    const host = { settings, assets, sandbox, guests, log };
    const store = stack.use(await openStore({ ...settings, couchdb: undefined }));
    const builder = await Builder.open({
      settings,
      assets,
      sandbox,
      store,
      bases: new Bases(host),
      ensureUv: () => ensureUv(settings, say),
      ensureLayer: (layer) => ensureLayer(settings, say, layer),
      ensureBuildRoot: () => ensureBuildRoot(settings, say, assets),
    });
    return new BareHost(host, builder, store);
  }

  /** Some targets hold only for guests that boot a Linux kernel, and whose clones share a snapshot's pages. */
  get hasMicroVms(): boolean {
    return this.host.guests.paging.memory === "mapped";
  }

  /** Restores the snapshot that a platform has made. */
  restore({ folder, size }: Deployed): Promise<Clone> {
    const checkpoint = { folder, hasAgent: true, hasFrozenTasks: false };
    return this.host.guests.restore(checkpoint, { size, code: folder, allow: [] });
  }

  /** Returns a way to start VMs that load the workload after a boot, or after an OS snapshot. */
  async loader(workload: Workload, size: GuestSize, snapshots: "off" | "os"): Promise<() => Promise<Clone>> {
    const templates = await FreshTemplates.open({ ...this.host, settings: { ...this.host.settings, snapshots } });
    const version = versionOf(workload, size);
    version.code.sha256 = await this.#store.code.put([await readFile(workload.file)]);
    const { signal } = new AbortController();
    const stages = new BuildStages(signal);
    await using code = await this.#builder.build({ version, allow: [], reuse: {}, stages, signal });
    const template = await templates.make(
      { version, secrets: {}, loadSecrets: {}, allow: () => [], signal },
      code,
      stages,
    );
    return () => template.clone({});
  }

  /** The least that a start can cost: a restore and a reply, with no platform. The network slot is made beforehand. */
  floor(deployed: Deployed): Contender {
    return {
      turn: async () => {
        const { value, ms: startUpMs } = await timed(() => this.restore(deployed));
        await using clone = value;
        const call = await timed(() => callClone(clone, deployed, deployed.workload.input));
        return [["bare sandbox", { totalMs: startUpMs + call.ms, startUpMs, executionMs: call.value.ms ?? 0 }]];
      },
    };
  }
}

export async function callClone(
  clone: Clone,
  { workload, size }: Deployed,
  input = workload.smallInput,
): Promise<Answer> {
  const call = { version: versionOf(workload, size), activationId: "0", env: {}, timeoutMs: CALL_MS, warmup: false };
  const { status, body } = await invokeAgent(clone.agent, { ...call, input: JSON.stringify(input) });
  strictEqual(status, "success", body);
  const answer: Answer = JSON.parse(body);
  workload.check(answer, input);
  return answer;
}

function versionOf({ name, runtime, file }: Workload, size: GuestSize): FunctionVersion {
  return {
    id: randomUUID(),
    namespace: OPERATOR_NAMESPACE,
    name,
    version: "0.0.1",
    runtime,
    size,
    timeoutMs: CALL_MS,
    code: { sha256: "", format: "file", fileName: basename(file) },
    env: {},
    secrets: [],
    parameters: "{}",
    allow: [],
    jit: false,
    fresh: true,
    spares: 0,
    warmup: { samples: [], network: false },
  };
}

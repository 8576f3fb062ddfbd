import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { BuiltCode } from "@fireworks/builder";
import { type BuildReport, type BuildStages, parseAllowRule, tenantOf, workFolderIn } from "@fireworks/core";
import { temporaryFolder } from "@fireworks/native";
import type { Machine, MachinePlan, Reply, Sandbox } from "@fireworks/sandbox";
import { loadUnwatched, runAllHooks } from "./agent-steps.ts";
import { Bases } from "./bases.ts";
import type { TemplateHost } from "./host.ts";
import { LambdaGuess } from "./lambda-setting.ts";
import { TemplateFolders } from "./template-folders.ts";
import type { Template, TemplateRequest, Templates } from "./templates.ts";

const NO_GUESTS = "The process sandbox isolates nothing, takes no snapshot, and so makes no warm-up call.";
const BASELINE = "FW_SNAPSHOTS is not on: each clone loads afresh, and no warm-up call is made.";

type StartMachine = (plan: MachinePlan) => Promise<Machine>;

/**
 * Templates that are only code: each clone starts the runtime and loads the function. They serve a sandbox that takes
 * no snapshots, and the baselines of benchmarks, where a guest boots or, with `FW_SNAPSHOTS=os`, is restored as it was
 * just after booting.
 */
export class FreshTemplates implements Templates {
  readonly sandbox: Sandbox;
  readonly startKind: Templates["startKind"];
  readonly #host: TemplateHost;
  readonly #folders: TemplateFolders;

  private constructor(host: TemplateHost, folders: TemplateFolders) {
    this.sandbox = host.sandbox;
    this.startKind = host.sandbox.guests ? "snapshot" : "cold";
    this.#host = host;
    this.#folders = folders;
  }

  static async open(host: TemplateHost): Promise<FreshTemplates> {
    return new FreshTemplates(host, await TemplateFolders.open(host.settings, "unpacked"));
  }

  /** Each clone loads afresh, so there is little to gain. */
  isWorthPreparing(): boolean {
    return false;
  }

  /** Nothing records what a folder was made from, so none is used again after a restart. */
  has(): boolean {
    return false;
  }

  async find(): Promise<undefined> {
    return undefined;
  }

  async make(request: TemplateRequest, code: BuiltCode, stages: BuildStages): Promise<Template> {
    const { version } = request;
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, workFolderIn(this.#host.settings.home));
    await mkdir(join(scratch, "packed"));
    await this.sandbox.packCode(code.root, join(scratch, "packed"));
    const folder = await this.#folders.adopt(version, join(scratch, "packed"));

    const startMachine = await this.#wayToStart(request, stages);
    const start = (): Promise<Machine> =>
      startMachine({ size: version.size, allow: request.allow().map(parseAllowRule), code: folder, inbox: version.id });
    const guess = new LambdaGuess(version, code);
    const tryLoad = async (): Promise<Reply<"loaded">> => {
      await using trial = await start();
      trial.logs.secrets = Object.values(request.secrets);
      const loaded = await this.#load(trial, request, code, request.secrets, guess.isLambda);
      guess.check(loaded.style);
      return loaded;
    };
    const { handler, style, isThreaded } = await stages.run("load", () => guess.settle(tryLoad));
    const report: BuildReport = {
      handler,
      style,
      isThreaded,
      snapshot: { stage: "post-load", bytes: 0 },
      bundle: code.bundle,
      jit: { compiled: [], skipped: [] },
      warnings: [...code.warnings, this.sandbox.guests ? BASELINE : NO_GUESTS],
      stages: stages.done,
    };
    return { report, clone: (secrets) => this.#clone(start, request, code, secrets, guess.isLambda) };
  }

  remove(unwanted: (versionId: string) => boolean): Promise<void> {
    return this.#folders.remove(unwanted);
  }

  async #wayToStart({ version, signal }: TemplateRequest, stages: BuildStages): Promise<StartMachine> {
    const { guests } = this.sandbox;
    if (!guests || this.#host.settings.snapshots !== "os") return (plan) => this.sandbox.launch(plan);
    const kind = { tenant: tenantOf(version), size: version.size, numba: false };
    const base = await new Bases({ ...this.#host, guests }).ensure(kind, stages, signal);
    return (plan) => guests.restore(base, plan);
  }

  async #clone(
    start: () => Promise<Machine>,
    request: TemplateRequest,
    code: BuiltCode,
    secrets: Record<string, string>,
    isLambda: boolean,
  ): Promise<Machine> {
    await using pending = new AsyncDisposableStack();
    const machine = pending.use(await start());
    const started = performance.now();
    machine.logs.secrets = Object.values(secrets);
    await this.#load(machine, request, code, secrets, isLambda);
    await runAllHooks(machine, secrets);
    machine.timing.wake += performance.now() - started;
    pending.move();
    return machine;
  }

  async #load(
    machine: Machine,
    request: TemplateRequest,
    code: BuiltCode,
    secrets: Record<string, string>,
    isLambda: boolean,
  ): Promise<Reply<"loaded">> {
    await machine.startAgent(request.version.runtime);
    const { version } = request;
    const root = await machine.mountCode();
    const apiHost = this.sandbox.apiHost();
    return loadUnwatched(machine, { version, entry: code.entry, root, apiHost, secrets, isLambda }, code.handler);
  }
}

import { join, relative } from "node:path";
import { type BuildReport, urlOfApi } from "@fireworks/core";
import { startProcessAgent } from "@fireworks/microvm";
import { temporaryFolder } from "@fireworks/native";
import { AGENT_START_MS, agentCommand, load, loadRequest, runHooks } from "./agent-steps.ts";
import { type Code, prepareCode } from "./code.ts";
import type { HostOptions } from "./host.ts";
import { LogBuffer } from "./log-buffer.ts";
import type { Clone, Sandbox, Template, TemplateRequest } from "./sandbox.ts";
import { Stages } from "./stages.ts";
import { TemplateFolders, workFolder } from "./template-folders.ts";

const NO_WARM_UP = "The process sandbox isolates nothing, takes no snapshot, and so makes no warm-up call.";

/** Templates are folders, and a clone is a process that loads one afresh. */
export class ProcessSandbox implements Sandbox {
  readonly vmm = "process";
  readonly accel = "none";
  readonly overheadMb = 0;
  readonly #host: HostOptions;
  readonly #folders: TemplateFolders;

  private constructor(host: HostOptions, folders: TemplateFolders) {
    this.#host = host;
    this.#folders = folders;
  }

  static async open(host: HostOptions): Promise<ProcessSandbox> {
    return new ProcessSandbox(host, await TemplateFolders.open(host.settings, "unpacked"));
  }

  apiHost(): string {
    return urlOfApi(this.#host.apiAddress());
  }

  /** Each clone loads afresh, so there is little to gain. */
  isWorthPreparing(): boolean {
    return false;
  }

  async prepare(request: TemplateRequest): Promise<Template> {
    const stages = new Stages(request);
    await using stack = new AsyncDisposableStack();
    const scratch = await temporaryFolder(stack, workFolder(this.#host.settings));
    const prepared = await prepareCode(this.#host, request, scratch, stages);
    const code = {
      ...prepared,
      root: join(await this.#folders.adopt(request.version.id, scratch), relative(scratch, prepared.root)),
    };

    await using trial = await stages.run("load", () => this.#load(request, code));
    const report: BuildReport = {
      ...trial.loaded,
      snapshot: { stage: "post-load", bytes: 0 },
      jit: { compiled: [], skipped: [] },
      warnings: [...code.warnings, NO_WARM_UP],
      stages: stages.done,
    };
    return { report, clone: (secrets) => this.#load(request, code, secrets) };
  }

  remove(unwanted: (versionId: string) => boolean): Promise<void> {
    return this.#folders.remove(unwanted);
  }

  /** With `secrets`, goes on through the hooks, as a snapshot and a restore would. */
  async #load(
    request: TemplateRequest,
    code: Code,
    secrets?: Record<string, string>,
  ): Promise<Clone & { loaded: Pick<BuildReport, "handler" | "style"> }> {
    const started = performance.now();
    const { assets } = this.#host;
    await using stack = new AsyncDisposableStack();
    const { env, argv } = agentCommand(request.version.runtime, assets, assets);
    const { agent, pid } = startProcessAgent(stack, env, argv);
    const session = { agent, logs: new LogBuffer(agent) };
    session.logs.secrets = Object.values(secrets ?? request.loadSecrets);
    await agent.expect("ready", AGENT_START_MS);
    const { handler, style } = await load(
      session,
      loadRequest(request, code, { root: code.root, apiHost: this.apiHost(), jit: false }),
    );
    if (secrets) {
      await runHooks(session, "before-snapshot", {});
      await runHooks(session, "after-restore", secrets);
    }
    const undo = stack.move();
    return {
      ...session,
      pid,
      inbox: request.version.id,
      loaded: { handler, style },
      timing: { network: 0, restore: 0, wake: performance.now() - started },
      [Symbol.asyncDispose]: () => undo.disposeAsync(),
    };
  }
}

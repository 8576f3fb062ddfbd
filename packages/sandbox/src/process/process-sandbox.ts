/** Machines that are plain children of the platform, with no isolation, no limits and no snapshot. */
import { spawn } from "node:child_process";
import { addAbortListener } from "node:events";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { FwError, type HostAssets, type Limits, urlOfApi, withDeadline } from "@fireworks/core";
import { dyingWithParent } from "@fireworks/native";
import { Agent, type AgentListener, type AgentTransport, agentExit } from "../agent/agent.ts";
import { AGENT_START_MS, type AgentKind, agentCommand } from "../agent/command.ts";
import { LogBuffer } from "../agent/log-buffer.ts";
import { CODE_FOLDER, packCodeFolder } from "../code.ts";
import type { Machine, MachinePlan, Sandbox } from "../machine.ts";
import type { SandboxOptions } from "../options.ts";

const EXIT_MS = 30_000;

export function openProcessSandbox({ settings, assets, apiAddress }: SandboxOptions): Sandbox {
  return {
    name: "process",
    accel: "none",
    isBoundary: false,
    overheadMb: 0,
    guests: undefined,
    apiHost: () => urlOfApi(apiAddress()),
    packCode: packCodeFolder,
    launch: async (plan) => new ProcessMachine(assets, settings.limits, plan),
    [Symbol.asyncDispose]: async () => {},
  };
}

class ProcessMachine implements Machine {
  readonly agent: Agent;
  readonly logs: LogBuffer;
  readonly inbox: string;
  readonly timing = { network: 0, restore: 0, wake: 0 };
  readonly address = "127.0.0.1";
  pid = 0;
  readonly mountSystem = needsGuest;
  readonly seal = needsGuest;
  readonly unseal = needsGuest;
  readonly sealedAttempts = needsGuest;
  readonly hasChildProcesses = needsGuest;
  readonly sumFiles = needsGuest;
  readonly checkpoint = needsGuest;
  readonly #assets: HostAssets;
  readonly #code: string;
  readonly #signal: AbortSignal | undefined;
  readonly #undo = new AsyncDisposableStack();
  #link: Duplex | undefined;
  #listener: AgentListener | undefined;

  constructor(assets: HostAssets, limits: Limits, { code, inbox = "", signal, heldForLife }: MachinePlan) {
    this.#undo.use(heldForLife);
    this.#assets = assets;
    this.#code = code;
    this.#signal = signal;
    this.inbox = inbox;
    const transport: AgentTransport = {
      write: (bytes) => void this.#link?.write(bytes),
      listen: (listener) => {
        this.#listener = listener;
      },
    };
    this.agent = new Agent(transport, limits.resultBytes);
    this.logs = LogBuffer.of(this.agent, limits.logBytes);
  }

  async startAgent(kind: AgentKind): Promise<void> {
    const { env, argv } = agentCommand(kind, this.#assets, this.#assets);
    const [program = "", ...args] = argv;
    const child = spawn(...dyingWithParent(program, args), {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
    });
    const ended = new Promise<FwError>((resolve) => {
      child.on("error", (cause) => resolve(new FwError("VMM_START_FAILED", cause.message, { cause })));
      child.once("exit", (status, signal) => resolve(agentExit(signal ? { signal } : { status: status ?? 0 })));
    });
    this.#undo.defer(async () => {
      killGroup(child.pid);
      await withDeadline(ended, EXIT_MS, "a killed process to end");
      for (const stream of child.stdio) stream?.destroy();
    });
    if (this.#signal) this.#undo.use(addAbortListener(this.#signal, () => killGroup(child.pid)));
    this.pid = child.pid ?? 0;

    // A broken link is reported as the process's end.
    this.#link = (child.stdio[3] as Duplex).on("error", () => {});
    // Output that was written first is read in the same turn of the event loop, so a turn's delay puts it first.
    this.#link.on("data", (chunk: Buffer) => setImmediate(() => this.#listener?.data(chunk)));
    ended.then((reason) => setImmediate(() => this.#listener?.end(reason)));
    child.stdout?.on("data", (chunk: Buffer) => this.#listener?.log("stdout", chunk));
    child.stderr?.on("data", (chunk: Buffer) => this.#listener?.log("stderr", chunk));
    await this.agent.expect("ready", AGENT_START_MS);
  }

  async mountCode(): Promise<string> {
    return join(this.#code, CODE_FOLDER);
  }

  /** A process reaches the API directly, so nothing stands between to mark its requests. */
  actFor(): Disposable {
    return new DisposableStack();
  }

  connect(port: number): Socket {
    return connect({ host: this.address, port, noDelay: true });
  }

  /** It has no limits to meet. */
  /** A process has mapped its pages by using them. */
  async mapPages(): Promise<void> {}

  async exhaustion(): Promise<undefined> {
    return undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }
}

async function needsGuest(): Promise<never> {
  throw new FwError("BAD_SETTING", "A plain process has no root, network or snapshot of its own.", {
    remedy: "Unset FW_VMM.",
  });
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

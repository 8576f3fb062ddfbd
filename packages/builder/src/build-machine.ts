import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import {
  type BuildOrder,
  BuildOutcome,
  type BundleLayer,
  FwError,
  GUEST_NETWORK,
  type Limits,
  parseAllowRule,
  SYSTEM_FOLDER,
  tenantOf,
  type Workplace,
} from "@fireworks/core";
import { temporaryFolder } from "@fireworks/native";
import type { Machine, MachinePlan } from "@fireworks/sandbox";
import type { Gateway } from "./gateway.ts";
import type { BuilderHost, BuildRequest } from "./host.ts";

const CPUS = 2;
const RELAY_MS = 200;
const MAX_STAGES = 200;
const MAX_LINE_CHARS = 2000;
const GUEST_UV = "/usr/bin/uv";

type Step<Order = BuildOrder> = Order extends BuildOrder ? Omit<Order, "place" | "version"> : never;

/** The build has something to install or to run, and its machine has not the tools. */
export class NeedsTools extends Error {}

interface MachineChoices {
  gateway: Gateway;
  /** A folder of the host's, in which the machine gets one. */
  folder: string;
  hasTools: boolean;
}

interface Parts {
  machine: Machine;
  gateway: Gateway;
  request: BuildRequest;
  place: Workplace;
  limits: Limits;
}

/** A throwaway machine in which the builder runs. It reaches its gateway, and otherwise what its function may. */
export class BuildMachine implements AsyncDisposable {
  readonly #machine: Machine;
  readonly #gateway: Gateway;
  readonly #request: BuildRequest;
  readonly #place: Workplace;
  readonly #limits: Limits;
  readonly #undo: AsyncDisposableStack;
  readonly #deadline: number;
  #relayedChars = 0;

  private constructor({ machine, gateway, request, place, limits }: Parts, undo: AsyncDisposableStack) {
    this.#gateway = gateway;
    this.#machine = machine;
    this.#request = request;
    this.#place = place;
    this.#limits = limits;
    this.#undo = undo;
    this.#deadline = performance.now() + limits.buildMs;

    let stages = 0;
    machine.agent.onStage = (name, ms) => {
      stages++;
      if (stages > MAX_STAGES) throw new FwError("GUEST_PROTOCOL", "The build reported too many stages.");
      this.#relayOutput();
      request.stages.note(name, ms);
    };
    undo.adopt(
      setInterval(() => this.#relayOutput(), RELAY_MS),
      clearInterval,
    );
  }

  static async start(host: BuilderHost, request: BuildRequest, choices: MachineChoices): Promise<BuildMachine> {
    const { gateway, hasTools } = choices;
    const { sandbox, settings } = host;
    const { limits } = settings;
    const isGuest = sandbox.guests !== undefined;
    await using stack = new AsyncDisposableStack();
    const code = await temporaryFolder(stack, choices.folder);
    for (const name of ["empty", "scratch"]) await mkdir(join(code, name));
    await sandbox.packCode(join(code, "empty"), code);

    const plan: MachinePlan = {
      size: { memoryMb: limits.buildMemoryMb, cpus: hasTools ? CPUS : 1, diskMb: limits.buildDiskMb },
      allow: [...request.allow.map(parseAllowRule), { kind: "host", port: gateway.port }],
      code,
      signal: request.signal,
    };
    const machine = await startBuilder(stack, host, request, plan, hasTools);
    const tools = async () => ({
      uv: isGuest ? GUEST_UV : await host.ensureUv(),
      registries: gateway.openRegistries(),
    });
    const place: Workplace = {
      root: await machine.mountCode(),
      scratch: isGuest ? "/tmp" : join(code, "scratch"),
      gatewayUrl: gateway.urlAt(isGuest ? GUEST_NETWORK.hostAddress : "127.0.0.1"),
      isGuest,
      tools: hasTools ? await tools() : undefined,
      maxSourceBytes: limits.unpackedBytes,
    };
    return new BuildMachine({ machine, gateway, request, place, limits }, stack.move());
  }

  /** Keeps these values out of the build's output. */
  hide(secrets: string[]): void {
    this.#machine.logs.secrets = secrets;
  }

  /** Returns their layer, if the version asks for any. The rest of the build sees them, so it can compile against them. */
  async addSystemPackages(): Promise<BundleLayer[]> {
    if (!this.#place.isGuest || !this.#request.version.build?.apt.length) return [];
    const { layer } = await this.ask({ step: "add-system" }, "system-added");
    await this.#machine.mountSystem(join(this.#place.scratch, "system", SYSTEM_FOLDER));
    return [layer];
  }

  async ask<Name extends BuildOutcome["outcome"]>(
    step: Step,
    expected: Name,
  ): Promise<Extract<BuildOutcome, { outcome: Name }>> {
    const { runtime, code, handler, jit, env, build } = this.#request.version;
    const order: BuildOrder = { ...step, place: this.#place, version: { runtime, code, handler, jit, env, build } };
    this.#machine.agent.send({ type: "order" }, JSON.stringify(order));
    const reply = await this.#nextOutcome();
    if (reply.outcome === expected) return reply as Extract<BuildOutcome, { outcome: Name }>;
    // The build knows only that its connection broke.
    if (this.#gateway.fault) throw this.#gateway.fault;
    if (reply.outcome === "needs-tools" && !this.#place.tools) throw new NeedsTools();
    if (reply.outcome !== "failed") throw new FwError("GUEST_PROTOCOL", "The build did not do what it was asked.");
    const { code: reason, message, remedy } = reply.failure;
    const failure = new FwError(reason, this.#machine.logs.mask(message), { remedy });
    throw this.#pastLimit(await this.#machine.exhaustion(), failure) ?? failure;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }

  async #nextOutcome(): Promise<BuildOutcome> {
    const { agent, logs } = this.#machine;
    const overrun = (): FwError =>
      pastLimit(`took more than ${this.#limits.buildMs / 1000} s`, "FW_LIMIT_BUILD_SECONDS");
    try {
      const { body } = await agent.expect("built", Math.max(0, this.#deadline - performance.now()), overrun);
      return outcomeIn(body);
    } catch (thrown) {
      this.#request.signal.throwIfAborted();
      const error = FwError.from(thrown);
      if (error.code !== "FUNCTION_EXITED") throw this.#pastLimit(error) ?? error;
      throw new FwError("BUILD_FAILED", `The builder ended early. ${error.message}${logs.takeTail()}`);
    } finally {
      this.#relayOutput();
    }
  }

  /** A tool that has met a limit fails in words of its own, which may or may not say so. */
  #pastLimit(exhaustion: FwError | undefined, failure?: FwError): FwError | undefined {
    const { buildMemoryMb, buildDiskMb } = this.#limits;
    const detail = failure ? `\n${failure.message}` : "";
    if (exhaustion?.code === "OUT_OF_MEMORY" || /heap out of memory/.test(detail)) {
      return pastLimit(`needed more than ${buildMemoryMb} MB of memory`, "FW_LIMIT_BUILD_MEMORY_MB", detail);
    }
    const isFull = exhaustion?.code === "OUT_OF_SPACE" || (this.#place.isGuest && /no space left/i.test(detail));
    return isFull ? pastLimit(`wrote more than ${buildDiskMb} MB`, "FW_LIMIT_BUILD_DISK_MB", detail) : undefined;
  }

  #relayOutput(): void {
    const logged = this.#machine.logs.take();
    const { logBytes } = this.#limits;
    const lines: string[] = [];
    for (const line of logged) {
      if (this.#relayedChars > logBytes) break;
      this.#relayedChars += line.length;
      lines.push(this.#relayedChars > logBytes ? `Output past ${logBytes} bytes is not shown.` : printable(line));
    }
    if (lines.length > 0) this.#request.stages.print(lines);
  }
}

async function startBuilder(
  stack: AsyncDisposableStack,
  host: BuilderHost,
  { version, stages, signal }: BuildRequest,
  plan: MachinePlan,
  hasTools: boolean,
): Promise<Machine> {
  const { sandbox, bases } = host;
  const { guests } = sandbox;
  if (guests && bases && !hasTools) {
    const kind = { tenant: tenantOf(version), runtime: "builder", numba: false, size: plan.size } as const;
    const base = await bases.ensure(kind, stages, signal);
    return stack.use(await stages.run("start the builder", () => guests.restore(base, plan)));
  }
  return stages.run(hasTools ? "start the build tools" : "start the builder", async () => {
    const rootDrive = guests && hasTools ? await host.ensureBuildRoot() : undefined;
    const machine = stack.use(await sandbox.launch({ ...plan, rootDrive }));
    await machine.startAgent("builder");
    return machine;
  });
}

function outcomeIn(body: string): BuildOutcome {
  try {
    return BuildOutcome.parse(JSON.parse(body));
  } catch (cause) {
    throw new FwError("GUEST_PROTOCOL", "The build sent a reply that the protocol does not have.", { cause });
  }
}

/** A log line without its time and stream, and with nothing that a terminal would obey. */
function printable(line: string): string {
  const text = line.replace(/^\S+ \w+: /, "").slice(0, MAX_LINE_CHARS);
  return stripVTControlCharacters(text).replace(/\p{Cc}/gu, " ");
}

const pastLimit = (what: string, setting: string, detail = ""): FwError =>
  new FwError("BUILD_FAILED", `The build ${what}.${detail}`, {
    remedy: `The operator sets that limit with ${setting}.`,
  });

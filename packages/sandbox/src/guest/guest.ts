import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { addAbortListener } from "node:events";
import { type AllowRule, FwError, type Runtime, withDeadline } from "@fireworks/core";
import { Agent, InitLink, type Launch, type Reply, type Vm } from "@fireworks/microvm";
import { type Berth, MMDS_DOCUMENT_KEY, Slot } from "@fireworks/network";
import { AGENT_START_MS, agentCommand, GUEST_PATHS } from "./agent-steps.ts";
import type { MicroVmHost } from "./host.ts";
import { LogBuffer } from "./log-buffer.ts";
import type { Clone, JobPlacement } from "./sandbox.ts";

/** 32 bytes for the kernel, and 64 that init passes to the agent. */
const ENTROPY_BYTES = 96;
const STEP_MS = 120_000;
/** A frozen thread may hold a lock that the agent needs in order to reseed. */
const THAW_ANYWAY_MS = 10_000;

export interface GuestPlan extends Omit<Launch, "slot"> {
  allow: AllowRule[];
  /** The version whose calls the guest may be given; none for a guest that takes no calls. */
  inbox?: string;
  /** Whether it has an agent to wake. Any snapshot has, unless this says otherwise. */
  hasAgent?: boolean;
  /** Whether the snapshot that it restores has threads or processes frozen. */
  hasFrozenTasks?: boolean;
  /** Cuts it off from the network before it runs. */
  isSealed?: boolean;
  /** In place of a slot of its own. The job's network has the allow rules. */
  placement?: JobPlacement | undefined;
  /** Kills the guest, which fails whatever waits on it. */
  signal?: AbortSignal;
}

/** A running microVM in its own network slot, which knows who it is and has fresh time and entropy. */
export class Guest implements Clone {
  readonly agent: Agent;
  readonly logs: LogBuffer;
  readonly init: InitLink;
  readonly slot: Berth;
  readonly inbox: string;
  readonly timing = { network: 0, restore: 0, wake: 0 };
  readonly #vm: Vm;
  readonly #undo: AsyncDisposableStack;

  private constructor(vm: Vm, slot: Berth, inbox: string, undo: AsyncDisposableStack) {
    this.#vm = vm;
    this.#undo = undo;
    this.slot = slot;
    this.inbox = inbox;
    this.init = undo.use(new InitLink(slot.connectToGuest(), vm.ended));
    this.agent = new Agent(this.init);
    this.logs = new LogBuffer(this.agent);
  }

  /** Restores a snapshot and wakes its agent, or else boots as far as init. */
  static async launch(
    host: MicroVmHost,
    { allow, inbox = "", hasAgent = true, hasFrozenTasks, isSealed, placement, signal, ...launch }: GuestPlan,
  ): Promise<Guest> {
    const began = performance.now();
    await using stack = new AsyncDisposableStack();
    const own = placement ? undefined : stack.use(await host.network.takeSlot());
    const slot = (placement?.berth ?? own) as Berth;
    const allowed = isSealed ? own?.seal() : own?.allow(allow);
    allowed?.catch(() => {});
    const slotTaken = performance.now();

    const vm = stack.use(await host.vmm.create({ ...launch, slot }));
    if (signal) stack.use(addAbortListener(signal, vm.kill));
    await allowed;
    const token = randomBytes(16).toString("hex");
    const entropy = randomBytes(ENTROPY_BYTES).toString("hex");
    await vm.start(() => ({
      ...placement?.metadata,
      [MMDS_DOCUMENT_KEY]: { clone: randomUUID(), inbox, token, entropy, timeMs: String(Date.now()) },
    }));
    const resumed = performance.now();

    await using pending = new AsyncDisposableStack();
    const guest = pending.use(new Guest(vm, slot, inbox, stack.move()));
    checkToken(await guest.init.hello(), token);
    if (launch.from && hasAgent) await guest.#awaitAgent(hasFrozenTasks ?? false);
    Object.assign(guest.timing, {
      network: slotTaken - began,
      restore: resumed - slotTaken,
      wake: performance.now() - resumed,
    });
    pending.move();
    return guest;
  }

  /** For warm-up, which seals it. */
  get ownSlot(): Slot {
    if (this.slot instanceof Slot) return this.slot;
    throw new Error("A member of a job has no slot of its own.");
  }

  get pid(): number {
    return this.#vm.pid;
  }

  async startAgent(host: MicroVmHost, runtime: Runtime): Promise<void> {
    const { env, argv } = agentCommand(runtime, host.assets, GUEST_PATHS);
    await this.init.startAgent(env, argv);
    await this.expectOfPlatform("ready", AGENT_START_MS);
  }

  /** For a step that runs no user code, whose failure is the platform's fault and needs the guest's output. */
  async expectOfPlatform<Type extends "ready" | "done" | "resumed">(type: Type, ms: number): Promise<void> {
    try {
      await this.agent.expect(type, ms);
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.code !== "FUNCTION_EXITED") throw error;
      throw new FwError("GUEST_LOST", `The guest's agent failed. ${error.message}${this.logs.takeTail()}`);
    }
  }

  /** Has the agent park and ask for its snapshot, and writes that into the folder. The guest never runs again. */
  async snapshot(folder: string): Promise<Reply<"parked"> & { hasFrozenTasks: boolean }> {
    this.agent.send({ type: "park" });
    const parked = await this.agent.expect("parked", STEP_MS);
    const hasFrozenTasks = (await this.init.freeze()) > 0;
    await this.save(folder);
    return { ...parked, hasFrozenTasks };
  }

  /** As `snapshot`, for a guest whose agent has parked or was never started. */
  async save(folder: string): Promise<void> {
    await this.init.hangUp();
    await this.#vm.snapshot(folder);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }

  async #awaitAgent(hasFrozenTasks: boolean): Promise<void> {
    const resumed = this.expectOfPlatform("resumed", STEP_MS);
    if (hasFrozenTasks) {
      await withDeadline(resumed, THAW_ANYWAY_MS, "the agent").catch(() => {});
      await this.init.thaw();
    }
    await resumed;
  }
}

function checkToken(presented: string, issued: string): void {
  const [left, right] = [Buffer.from(presented), Buffer.from(issued)];
  if (left.length !== right.length || !timingSafeEqual(left, right)) {
    throw new FwError("GUEST_PROTOCOL", "The guest did not present the token that MMDS gave it.");
  }
}

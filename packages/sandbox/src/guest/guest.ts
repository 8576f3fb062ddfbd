/**
 * How a guest starts, whether it boots or is restored:
 *
 * 1. It gets a network: a slot of its own, or the attachment that its job has made for it.
 * 2. The driver makes the VM in an enclosure, while the slot's rules load. A standby has both made already.
 * 3. The VM runs, and its metadata service (MMDS) is given an identity, the time, entropy and a token. All clones of a
 *    snapshot have the same memory, so this is the first thing that tells them apart.
 * 4. The host connects to the guest's init, which wakes it. Init reads MMDS, renews the clock and the kernel's
 *    entropy, and presents the token to prove that it has done so.
 * 5. If the snapshot holds an agent, that reseeds its runtime. Only then are the user's frozen threads let go.
 */

import { randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { addAbortListener } from "node:events";
import type { Socket } from "node:net";
import {
  type Caller,
  FwError,
  GUEST_CODE_ROOT,
  GUEST_NETWORK,
  type HostAssets,
  type Limits,
  withDeadline,
} from "@fireworks/core";
import { MMDS_DOCUMENT_KEY, type Network, type NetworkAttachment, Slot } from "@fireworks/network";
import { Agent } from "../agent/agent.ts";
import { AGENT_START_MS, type AgentKind, agentCommand, GUEST_PATHS } from "../agent/command.ts";
import { expectOfPlatform } from "../agent/expect-of-platform.ts";
import { LogBuffer } from "../agent/log-buffer.ts";
import type { Checkpoint, Machine, MachinePlan, Paging, SavedState } from "../machine.ts";
import type { Driver, Vm } from "./driver.ts";
import { Enclosure, type EnclosureContext } from "./enclosure.ts";
import { InitLink } from "./init-link.ts";
import type { Standbys } from "./standbys.ts";

/** 32 bytes for the kernel, and 64 that init passes to the agent. */
const ENTROPY_BYTES = 96;
const WAKE_MS = 120_000;
const PRELOADED = ["native-watch.so", "map-pages.so"];
/** A frozen thread may hold a lock that the agent needs in order to reseed. */
const THAW_ANYWAY_MS = 10_000;

export interface GuestHost {
  driver: Driver;
  enclosures: EnclosureContext;
  network: Network;
  standbys: Standbys | undefined;
  assets: HostAssets;
  limits: Limits;
}

/** A running guest in its own network slot, which knows who it is and has fresh time and entropy. */
export class Guest implements Machine {
  readonly agent: Agent;
  readonly logs: LogBuffer;
  readonly inbox: string;
  readonly address = GUEST_NETWORK.address;
  readonly timing = { network: 0, restore: 0, wake: 0 };
  readonly #assets: HostAssets;
  readonly #paging: Paging;
  readonly #vm: Vm;
  readonly #attachment: NetworkAttachment;
  readonly #init: InitLink;
  readonly #undo: AsyncDisposableStack;
  #hasAgent = false;

  private constructor(
    { assets, driver, limits }: GuestHost,
    vm: Vm,
    attachment: NetworkAttachment,
    inbox: string,
    undo: AsyncDisposableStack,
  ) {
    this.#assets = assets;
    this.#paging = driver.paging;
    this.#vm = vm;
    this.#undo = undo;
    this.#attachment = attachment;
    this.inbox = inbox;
    this.#init = undo.use(new InitLink(attachment.connectToGuest(GUEST_NETWORK.initPort), vm));
    this.agent = new Agent(this.#init, limits.resultBytes);
    this.logs = LogBuffer.of(this.agent, limits.logBytes);
  }

  /** Restores a checkpoint and wakes its agent, or else boots as far as init. */
  static async start(host: GuestHost, plan: MachinePlan, checkpoint?: Checkpoint): Promise<Guest> {
    const { placement, signal, inbox = "" } = plan;
    const began = performance.now();
    await using stack = new AsyncDisposableStack();
    stack.use(plan.heldForLife);
    const standby = stack.use(checkpoint && !placement ? host.standbys?.take(plan.size) : undefined);
    const ownSlot = placement ? undefined : (standby?.slot ?? stack.use(await host.network.takeSlot()));
    const attachment = (placement?.attachment ?? ownSlot) as NetworkAttachment;
    // The rules load while the guest is being made. A failure is thrown below, where they are waited for.
    const rulesLoaded = plan.isSealed ? ownSlot?.seal() : ownSlot?.allow(plan.allow);
    rulesLoaded?.catch(() => {});
    const slotTaken = performance.now();

    const launch = {
      slot: attachment,
      size: plan.size,
      code: plan.code,
      rootDrive: plan.rootDrive,
      willSnapshot: plan.willCheckpoint ?? false,
      from: checkpoint?.folder,
      userfault: checkpoint?.userfault,
    };
    const vm = standby
      ? await standby.vm.restore(launch)
      : await host.driver.create(stack.use(new Enclosure(host.enclosures, launch)), launch);
    if (signal) stack.use(addAbortListener(signal, vm.kill));
    await rulesLoaded;
    const token = randomBytes(16).toString("hex");
    const entropy = randomBytes(ENTROPY_BYTES).toString("hex");
    await vm.start(() => ({
      ...placement?.metadata,
      [MMDS_DOCUMENT_KEY]: { clone: randomUUID(), inbox, token, entropy, timeMs: String(Date.now()) },
    }));
    const resumed = performance.now();

    await using pending = new AsyncDisposableStack();
    const guest = pending.use(new Guest(host, vm, attachment, inbox, stack.move()));
    checkToken(await guest.#init.hello(), token);
    if (checkpoint?.hasAgent) await guest.#wakeAgent(checkpoint);
    guest.timing.network = slotTaken - began;
    guest.timing.restore = resumed - slotTaken;
    guest.timing.wake = performance.now() - resumed;
    pending.move();
    return guest;
  }

  get pid(): number {
    return this.#vm.pid;
  }

  async startAgent(kind: AgentKind): Promise<void> {
    const { env, argv } = agentCommand(kind, this.#assets, GUEST_PATHS);
    this.#hasAgent = true;
    const libraries = PRELOADED.map((name) => `${GUEST_PATHS.agents}/${name}`);
    await this.#init.startAgent({ ...env, LD_PRELOAD: libraries.join(" ") }, argv);
    await expectOfPlatform(this, "ready", AGENT_START_MS);
  }

  mountSystem(folder: string): Promise<void> {
    return this.#init.mountSystem(folder);
  }

  async mountCode(): Promise<string> {
    await this.#init.mountCode();
    return GUEST_CODE_ROOT;
  }

  actFor(caller: Caller): Disposable {
    return this.#attachment.callers.add(caller);
  }

  connect(port: number): Socket {
    return this.#attachment.connectToGuest(port);
  }

  exhaustion(): Promise<FwError | undefined> {
    return this.#init.exhaustion();
  }

  async mapPages(): Promise<void> {
    // A microVM would read the runtime's code from its drive, into pages that no other clone shares.
    if (this.#paging.memory === "mapped") return;
    this.agent.send({ type: "map-pages" });
    await this.agent.expect("done", WAKE_MS);
  }

  seal(): Promise<void> {
    return this.#ownSlot.seal();
  }

  unseal(): Promise<void> {
    return this.#ownSlot.unseal();
  }

  async hasChildProcesses(): Promise<boolean> {
    return (await this.#init.countProcesses()) > 1;
  }

  sumFiles(): Promise<string | undefined> {
    return this.#init.sumFiles();
  }

  sealedAttempts(): Promise<number> {
    return this.#ownSlot.sealedAttempts();
  }

  async checkpoint(folder: string): Promise<SavedState> {
    const hasFrozenTasks = (await this.#init.freeze()) > 0;
    await this.#init.hangUp();
    await this.#vm.snapshot(folder);
    return { hasAgent: this.#hasAgent, hasFrozenTasks };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }

  get #ownSlot(): Slot {
    if (this.#attachment instanceof Slot) return this.#attachment;
    throw new Error("A member of a job has no slot of its own.");
  }

  async #wakeAgent({ hasFrozenTasks }: SavedState): Promise<void> {
    this.#hasAgent = true;
    const resumed = expectOfPlatform(this, "resumed", WAKE_MS);
    if (hasFrozenTasks) {
      // The tasks are thawed even if the agent is late. If it has failed, that is thrown below.
      await withDeadline(resumed, THAW_ANYWAY_MS, "the agent").catch(() => {});
      await this.#init.thaw();
    }
    await resumed;
  }
}

function checkToken(presented: string, issued: string): void {
  const presentedBytes = Buffer.from(presented);
  const issuedBytes = Buffer.from(issued);
  if (presentedBytes.length !== issuedBytes.length || !timingSafeEqual(presentedBytes, issuedBytes)) {
    throw new FwError("GUEST_PROTOCOL", "The guest did not present the token that MMDS gave it.");
  }
}

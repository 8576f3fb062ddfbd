/**
 * How guests are networked. All clones of a snapshot remember the same address, so each gets a network namespace of
 * its own, its slot, which translates that address to a unique one:
 *
 *     guest --tap-- slot --veth-- hub --uplink-- host, and the internet
 *
 * - A slot (slot.ts) holds the guest's firewall (rules.ts) and, for a VMM that has none, its metadata service (mmds.ts).
 * - The hub is one more network namespace, which all slots of an installation share. The platform listens in it for
 *   DNS (dns.ts), for its API (api-proxy.ts), and for the host's ports that a function may reach (host-ports.ts).
 * - The uplink exists only if egress is on. It is a veth pair (uplink.ts) or, without root, slirp4netns
 *   (user-uplink.ts).
 */
import { getServers } from "node:dns";
import { type ApiAddress, CLONE_RANGE, GUEST_NETWORK, type Settings } from "@fireworks/core";
import { type Addon, isRootless } from "@fireworks/native";
import type { Logger } from "pino";
import { ApiProxy } from "./api-proxy.ts";
import { parseResolver, serveDns } from "./dns.ts";
import type { LinkKind } from "./guest-link.ts";
import { HostPorts } from "./host-ports.ts";
import { NetNamespace, ROUTER_SETTINGS } from "./net-namespace.ts";
import { TcpRelay } from "./relay.ts";
import { DNS_PORT, HUB_RULES } from "./rules.ts";
import { Slot, type SlotContext } from "./slot.ts";
import { closeUplink, openUplink } from "./uplink.ts";
import { openUserUplink } from "./user-uplink.ts";

const READY_SLOTS = 8;
/** Long enough that building slots does not compete with the restore that took one. */
const REFILL_DELAY_MS = 500;
const CLONE_ADDRESSES = 2 ** 16;
/** The range's first addresses are the network's and the hub's. */
const FIRST_CLONE_ADDRESS = 2;

export interface NetworkOptions {
  addon: Addon;
  linkKind: LinkKind;
  installationId: string;
  egress: Settings["egress"];
  apiAddress: () => ApiAddress;
  log: Logger;
}

/** One installation's hub, the services on it, and a pool of slots. A slot serves one VM and is never used again. */
export class Network implements AsyncDisposable {
  readonly #context: SlotContext;
  readonly #relays: (TcpRelay | ApiProxy)[];
  readonly #log: Logger;
  readonly #undo: AsyncDisposableStack;
  readonly #ready: Slot[] = [];
  /** By address. The address of a slot that is still being built is held with `undefined`. */
  readonly #slots = new Map<string, Slot | undefined>();
  #slotsMade = 0;
  #refill: Promise<void> | undefined;
  #refillTimer: NodeJS.Timeout | undefined;

  private constructor(context: SlotContext, relays: (TcpRelay | ApiProxy)[], log: Logger, undo: AsyncDisposableStack) {
    this.#context = context;
    this.#relays = relays;
    this.#log = log;
    this.#undo = undo;
    undo.defer(async () => {
      clearTimeout(this.#refillTimer);
      await this.#refill;
      for (const slot of this.#ready.splice(0)) await slot[Symbol.asyncDispose]();
    });
  }

  static async open({ addon, linkKind, installationId, egress, apiAddress, log }: NetworkOptions): Promise<Network> {
    if (!isRootless) await closeUplink(installationId);
    await using stack = new AsyncDisposableStack();
    const hub = stack.use(new NetNamespace(addon));
    const { servicesAddress, hostAddress } = GUEST_NETWORK;
    hub.sysctl(ROUTER_SETTINGS);
    await hub.ip([
      "link set lo up",
      `address add ${servicesAddress}/32 dev lo`,
      `address add ${hostAddress}/32 dev lo`,
      // A packet for a clone that has gone must not follow the default route.
      `route add unreachable ${CLONE_RANGE}`,
    ]);
    await hub.nft(HUB_RULES);
    if (egress === "public") stack.use(await (isRootless ? openUserUplink(hub) : openUplink(hub, installationId)));

    const resolvers = egress === "public" ? getServers().map(parseResolver) : [];
    stack.use(serveDns(hub, resolvers));
    const relays = [
      stack.use(new TcpRelay(hub, { host: servicesAddress, port: DNS_PORT }, () => resolvers[0])),
      stack.use(new ApiProxy(hub, apiAddress, (address) => network.#slots.get(address)?.callers)),
    ];
    const context = { addon, linkKind, hub, hostPorts: new HostPorts(hub), egress };
    const network: Network = new Network(context, relays, log, stack.move());
    network.#startRefill();
    return network;
  }

  /** The caller releases the slot, after the VM in it. */
  async takeSlot(): Promise<Slot> {
    clearTimeout(this.#refillTimer);
    if (!this.#undo.disposed) this.#refillTimer = setTimeout(() => this.#startRefill(), REFILL_DELAY_MS);
    if (this.#ready.length <= READY_SLOTS / 2) this.#startRefill();
    return this.#ready.shift() ?? this.buildSlot();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }

  #startRefill(): void {
    this.#refill ??= this.#fill()
      .catch((error) => this.#log.error({ err: error }, "could not build a network slot"))
      .finally(() => {
        this.#refill = undefined;
      });
  }

  async #fill(): Promise<void> {
    while (this.#ready.length < READY_SLOTS && !this.#undo.disposed) this.#ready.push(await this.buildSlot());
  }

  /** As `takeSlot`, but never one that was made ahead. */
  async buildSlot(): Promise<Slot> {
    const address = this.#nextAddress();
    this.#slots.set(address, undefined);
    const slot = await Slot.build(this.#context, address, `slot${this.#slotsMade.toString(36)}`, () => {
      for (const relay of this.#relays) relay.disconnect(address);
      this.#slots.delete(address);
    });
    this.#slots.set(address, slot);
    return slot;
  }

  /** Goes round the whole range, so that an address rests as long as it can. */
  #nextAddress(): string {
    const network = CLONE_RANGE.split(".").slice(0, 2).join(".");
    for (let tried = 0; tried < CLONE_ADDRESSES; tried++) {
      const index = this.#slotsMade++ % CLONE_ADDRESSES;
      const address = `${network}.${index >> 8}.${index % 256}`;
      if (index >= FIRST_CLONE_ADDRESS && !this.#slots.has(address)) return address;
    }
    throw new Error(`Every address of ${CLONE_RANGE} is in use.`);
  }
}

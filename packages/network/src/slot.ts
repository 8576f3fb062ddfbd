import { randomInt } from "node:crypto";
import { Socket } from "node:net";
import { type AllowRule, GUEST_NETWORK, type Settings } from "@fireworks/core";
import { type Addon, isRootless, USER_ID } from "@fireworks/native";
import { Callers } from "./callers.ts";
import { GuestLink, type LinkKind } from "./guest-link.ts";
import type { HostPorts } from "./host-ports.ts";
import { createMmdsServer } from "./mmds.ts";
import { NetNamespace, ROUTER_SETTINGS } from "./net-namespace.ts";
import { allowRules, HTTP_PORT, HUB_ADDRESS, SEAL, slotRules, TO_HUB, UNSEAL } from "./rules.ts";

/** Above the ranges of users and containers, and wide enough that two slots drawing at random do not meet. */
const USER_IDS = { min: 0x7100_0000, max: 0x7ffe_0000 };

export interface SlotContext {
  addon: Addon;
  linkKind: LinkKind;
  hub: NetNamespace;
  hostPorts: HostPorts;
  egress: Settings["egress"];
}

export const newUserId = (): number => (isRootless ? USER_ID : randomInt(USER_IDS.min, USER_IDS.max));

/** What a VM needs of a network: a slot of its own, or a place in a job's. */
export interface NetworkAttachment {
  readonly link: GuestLink;
  /** Owns the tap. The VMM runs as this user. */
  readonly userId: number;
  readonly callers: Callers;
  connectToGuest(port: number): Socket;
  /** For a VMM that has no MMDS. The guest is known by its tap, and never by an address that it claims. */
  serveMmds(store: object): Disposable;
}

/** One VM's network namespace, with the link that its snapshot remembers, and NAT to an address of its own. */
export class Slot implements NetworkAttachment, AsyncDisposable {
  readonly link: GuestLink;
  readonly userId = newUserId();
  readonly callers = new Callers();
  readonly address: string;
  readonly namespace: NetNamespace;
  readonly #context: SlotContext;
  readonly #undo = new AsyncDisposableStack();

  private constructor(context: SlotContext, address: string) {
    this.#context = context;
    this.address = address;
    this.namespace = this.#undo.use(new NetNamespace(context.addon));
    this.link = this.addLink(GUEST_NETWORK.tap);
  }

  /** Adds a link that is released with the slot. It exists only once its `routerCommands` have been run. */
  addLink(name: string): GuestLink {
    return this.#undo.use(new GuestLink(this.#context, this.namespace, name));
  }

  /** `link` names the hub's end. The kernel frees such names late, so none is used twice. */
  static async build(context: SlotContext, address: string, link: string, onRelease: () => void): Promise<Slot> {
    await using stack = new AsyncDisposableStack();
    const slot = stack.use(new Slot(context, address));
    slot.#undo.defer(onRelease);
    const { tap, gateway, mmdsAddress } = GUEST_NETWORK;

    slot.namespace.sysctl(ROUTER_SETTINGS);
    await context.hub.ip([
      `link add ${link} up type veth peer name ${TO_HUB} netns ${slot.namespace.path}`,
      `address add ${HUB_ADDRESS} peer ${address} dev ${link}`,
    ]);
    await slot.namespace.ip([
      "link set lo up",
      ...slot.link.routerCommands(slot.userId),
      `address add ${gateway}/30 dev ${tap}`,
      `address add ${mmdsAddress}/32 dev lo`,
      `link set ${TO_HUB} up`,
      `address add ${address} peer ${HUB_ADDRESS} dev ${TO_HUB}`,
      `route add default via ${HUB_ADDRESS}`,
    ]);
    await slot.link.setUpGuestEnd();
    await slot.namespace.nft(slotRules(address, context.egress));
    stack.move();
    return slot;
  }

  async allow(rules: AllowRule[]): Promise<void> {
    if (rules.length === 0) return;
    for (const rule of rules) {
      if (rule.kind === "host") this.#undo.use(this.#context.hostPorts.open(rule.port, this.address));
    }
    await this.namespace.nft(allowRules(rules));
  }

  /** The socket is opened inside the slot, so it can reach no guest but this one, and nothing need be let in. */
  connectToGuest(port: number): Socket {
    const fd = this.namespace.connectTcp(GUEST_NETWORK.address, port);
    return new Socket({ fd }).setNoDelay();
  }

  serveMmds(store: object): Disposable {
    const server = createMmdsServer(store);
    // Running out of descriptors fails one accept, and must not end the platform.
    server.on("error", () => {});
    server.listen({ fd: this.namespace.listenTcp(GUEST_NETWORK.mmdsAddress, HTTP_PORT) });
    return { [Symbol.dispose]: () => server.close().closeAllConnections() };
  }

  /** Cuts the guest off from everything, open connections included. */
  async seal(): Promise<void> {
    await this.namespace.nft(SEAL);
  }

  async unseal(): Promise<void> {
    await this.namespace.nft(UNSEAL);
  }

  /** How many packets the guest has tried to send through the seal. */
  async sealedAttempts(): Promise<number> {
    const listing = await this.namespace.nft("list counter ip slot attempts");
    const [, packets] = /packets (\d+)/.exec(listing) ?? [];
    if (packets === undefined) throw new Error(`nft listed no counter: ${listing}`);
    return Number(packets);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }
}

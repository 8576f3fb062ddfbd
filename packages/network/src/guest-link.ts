import { GUEST_NETWORK } from "@fireworks/core";
import type { Addon } from "@fireworks/native";
import { NetNamespace } from "./net-namespace.ts";

/** A VMM opens a tap. gVisor takes over the far end of a veth pair, in a namespace that has nothing else. */
export type LinkKind = "tap" | "veth";

const GUEST_END = "eth0";
const { address, mac, gateway, gatewayMac, mtu } = GUEST_NETWORK;

/** The link between a guest and the namespace that routes for it, as every snapshot remembers it. */
export class GuestLink implements Disposable {
  /** The name of the router's end. It starts with "tap" for either kind, which is how the rules know a guest's packets. */
  readonly name: string;
  /** Where the sandbox's processes run. */
  readonly namespace: NetNamespace;
  readonly #kind: LinkKind;

  constructor({ addon, linkKind }: { addon: Addon; linkKind: LinkKind }, router: NetNamespace, name: string) {
    this.name = name;
    this.#kind = linkKind;
    this.namespace = linkKind === "tap" ? router : new NetNamespace(addon);
  }

  /** For `ip` in the router's namespace, where a batch can make many links. `userId` may open a tap. */
  routerCommands(userId: number): string[] {
    const guestEnd = `name ${GUEST_END} address ${mac} mtu ${mtu} netns ${this.namespace.path}`;
    return [
      this.#kind === "tap"
        ? `tuntap add ${this.name} mode tap user ${userId}`
        : `link add ${this.name} type veth peer ${guestEnd}`,
      `link set ${this.name} address ${gatewayMac} mtu ${mtu} up`,
      `neighbour add ${address} lladdr ${mac} dev ${this.name} nud permanent`,
    ];
  }

  /** Run it after the router's commands. gVisor copies these settings, while a microVM makes its own as it boots. */
  async setUpGuestEnd(): Promise<void> {
    if (this.#kind === "tap") return;
    // The host's kernel sees every packet that gVisor does, and must answer none.
    this.namespace.sysctl({ "ipv4/ip_forward": 0, [`ipv6/conf/${GUEST_END}/disable_ipv6`]: 1 });
    await this.namespace.ip([
      "link set lo up",
      `link set ${GUEST_END} up`,
      `address add ${address}/30 dev ${GUEST_END}`,
      `neighbour add ${gateway} lladdr ${gatewayMac} dev ${GUEST_END} nud permanent`,
      `route add default via ${gateway}`,
    ]);
  }

  [Symbol.dispose](): void {
    if (this.#kind === "veth") this.namespace[Symbol.dispose]();
  }
}

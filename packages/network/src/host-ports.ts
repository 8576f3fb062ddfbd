import { GUEST_NETWORK } from "@fireworks/core";
import type { NetNamespace } from "./net-namespace.ts";
import { TcpRelay } from "./relay.ts";

/** `host.fw.internal`: the host's loopback ports, each relayed for as long as some slot is allowed to reach it. */
export class HostPorts {
  readonly #hub: NetNamespace;
  readonly #ports = new Map<number, { relay: TcpRelay; slots: Set<string> }>();

  constructor(hub: NetNamespace) {
    this.#hub = hub;
  }

  open(port: number, slotAddress: string): Disposable {
    const { relay, slots } = this.#ports.get(port) ?? this.#listen(port);
    slots.add(slotAddress);
    return {
      [Symbol.dispose]: () => {
        if (!slots.has(slotAddress)) return;
        slots.delete(slotAddress);
        relay.disconnect(slotAddress);
        if (slots.size > 0) return;
        this.#ports.delete(port);
        relay[Symbol.dispose]();
      },
    };
  }

  #listen(port: number): { relay: TcpRelay; slots: Set<string> } {
    const slots = new Set<string>();
    const relay = new TcpRelay(this.#hub, { host: GUEST_NETWORK.hostAddress, port }, (slotAddress) =>
      slots.has(slotAddress) ? { host: "127.0.0.1", port } : undefined,
    );
    this.#ports.set(port, { relay, slots });
    return { relay, slots };
  }
}

import { connect, createServer, type Socket } from "node:net";
import type { NetNamespace } from "./net-namespace.ts";

const CONNECT_MS = 10_000;
export const MAX_CONNECTIONS_PER_CLONE = 1024;

export interface Endpoint {
  host: string;
  port: number;
}

/**
 * Listens in the hub, and carries each guest's connection on from the host's own namespace.
 * So no listener needs the host's firewall opened, and no link to the host is needed.
 */
export class TcpRelay implements Disposable {
  readonly #server = createServer({ allowHalfOpen: true, noDelay: true }, (guest) => this.#carry(guest));
  readonly #connections = new Map<string, Set<Socket>>();
  readonly #route: (slotAddress: string) => Endpoint | undefined;

  /** `route` names the far end for a slot, or refuses it. */
  constructor(hub: NetNamespace, { host, port }: Endpoint, route: (slotAddress: string) => Endpoint | undefined) {
    this.#route = route;
    // Running out of descriptors fails one accept, and must not end the platform.
    this.#server.on("error", () => {});
    this.#server.listen({ fd: hub.listenTcp(host, port) });
  }

  /** A killed guest closes nothing, so its far ends would wait for ever. */
  disconnect(slotAddress: string): void {
    for (const guest of this.#connections.get(slotAddress) ?? []) guest.resetAndDestroy();
    this.#connections.delete(slotAddress);
  }

  [Symbol.dispose](): void {
    this.#server.close();
    for (const slotAddress of this.#connections.keys()) this.disconnect(slotAddress);
  }

  #carry(guest: Socket): void {
    // An error closes the socket, and its `close` handler ends the far side.
    guest.on("error", () => {});
    const slotAddress = guest.remoteAddress ?? "";
    const open = this.#connections.get(slotAddress) ?? new Set();
    const target = this.#route(slotAddress);
    if (!target || open.size >= MAX_CONNECTIONS_PER_CLONE) {
      guest.resetAndDestroy();
      return;
    }
    open.add(guest);
    this.#connections.set(slotAddress, open);

    const far = connect({ ...target, allowHalfOpen: true, noDelay: true, timeout: CONNECT_MS });
    far.once("connect", () => far.setTimeout(0));
    far.once("timeout", () => far.destroy(new Error("no answer")));
    far.on("error", () => {
      if (!guest.destroyed) guest.resetAndDestroy();
    });
    guest.once("close", () => {
      open.delete(guest);
      // After an orderly end, what the guest wrote last may still be on its way.
      if (guest.readableEnded) far.destroySoon();
      else far.destroy();
    });
    guest.pipe(far).pipe(guest);
  }
}

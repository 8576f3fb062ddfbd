import { createServer, type Server, Socket } from "node:net";
import { availableParallelism } from "node:os";
import { type AllowRule, GUEST_NETWORK, inParallel, type JobPlan } from "@fireworks/core";
import {
  createMmdsServer,
  HTTP_PORT,
  type Network,
  type NetworkAttachment,
  newUserId,
  type Slot,
} from "@fireworks/network";
import { MEMBER_RANGE, memberAddress, ranksByHost } from "./addresses.ts";
import { joinHosts, OVERLAY } from "./overlay.ts";

const { address: GUEST, gateway, mmdsAddress, initPort } = GUEST_NETWORK;
/** To the metadata service. */
const CONNECTIONS_PER_MEMBER = 8;

const tapOf = (rank: number): string => `tapm${rank}`;

/**
 * Every guest believes that it has the same address, so the tap decides: a member's packets get its own address as
 * they come in, before connections are tracked, and lose it again as they leave for it.
 */
function rules(ranks: number[]): string {
  const addressByTap = ranks.map((rank) => `"${tapOf(rank)}" : ${memberAddress(rank)}`).join(", ");
  return `table ip job {
  map members { type ifname : ipv4_addr; elements = { ${addressByTap} } }
  chain arriving {
    type filter hook prerouting priority raw;
    iifname "tapm*" ip saddr != ${GUEST} drop
    iifname "tapm*" ip saddr set iifname map @members
  }
  chain leaving {
    type filter hook postrouting priority 300;
    oifname "tapm*" ip daddr set ${GUEST}
  }
}
flush set ip slot guests
add element ip slot guests { ${MEMBER_RANGE} }
add rule ip slot peers iifname "${OVERLAY}" ip daddr ${MEMBER_RANGE} accept
add rule ip slot peers iifname "tapm*" ip daddr ${MEMBER_RANGE} tcp dport != ${initPort} accept
add rule ip slot peers iifname "tapm*" ip daddr ${MEMBER_RANGE} meta l4proto != tcp accept`;
}

/**
 * One host's part of a job's network, after Particle: one network namespace and one uplink for all its members, whose
 * taps, addresses and routes are made in one batch.
 */
export class JobNetwork implements AsyncDisposable {
  /** By rank. */
  readonly attachments = new Map<number, NetworkAttachment>();
  readonly #slot: Slot;
  readonly #undo = new AsyncDisposableStack();
  readonly #metadataServers = new Map<string, Server>();

  private constructor(slot: Slot) {
    this.#slot = this.#undo.use(slot);
  }

  /** `hostIndex` says which of the plan's hosts this is. */
  static async build(
    network: Pick<Network, "takeSlot">,
    plan: Pick<JobPlan, "hosts" | "network">,
    hostIndex: number,
  ): Promise<JobNetwork> {
    await using stack = new AsyncDisposableStack();
    const job = stack.use(new JobNetwork(await network.takeSlot()));
    const { namespace } = job.#slot;
    const ranks = ranksByHost(plan)[hostIndex] ?? [];
    for (const rank of ranks) job.attachments.set(rank, job.#attachment(rank));
    await namespace.nft(rules(ranks));
    await namespace.ip([
      `route add unreachable ${MEMBER_RANGE}`,
      ...[...job.attachments].flatMap(([rank, { link, userId }]) => [
        ...link.routerCommands(userId),
        `route add ${memberAddress(rank)} via ${GUEST} dev ${link.name} onlink src ${gateway}`,
      ]),
    ]);
    const attachments = [...job.attachments.values()];
    await inParallel(attachments.length, availableParallelism(), (index) =>
      (attachments[index] as NetworkAttachment).link.setUpGuestEnd(),
    );
    if (plan.hosts.length > 1) job.#undo.use(await joinHosts(namespace, plan, hostIndex));
    job.#serveMetadata();
    stack.move();
    return job;
  }

  allow(allowed: AllowRule[]): Promise<void> {
    return this.#slot.allow(allowed);
  }

  /** Dispose its VMs first. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }

  #attachment(rank: number): NetworkAttachment {
    const slot = this.#slot;
    const address = memberAddress(rank);
    return {
      link: slot.addLink(tapOf(rank)),
      userId: newUserId(),
      // The members share one address towards the API, and work for the same caller.
      callers: slot.callers,
      connectToGuest: (port) => new Socket({ fd: slot.namespace.connectTcp(address, port) }).setNoDelay(),
      serveMmds: (store) => {
        this.#metadataServers.set(address, createMmdsServer(store));
        return { [Symbol.dispose]: () => void this.#metadataServers.delete(address) };
      },
    };
  }

  /** One listener serves all members. The rules have given each its own source address, which picks its server. */
  #serveMetadata(): void {
    const open = new Set<Socket>();
    const listener = createServer((socket) => {
      const server = this.#metadataServers.get(socket.remoteAddress ?? "");
      // An error closes the socket, and concerns only the member that opened it.
      socket.on("error", () => {});
      socket.once("close", () => open.delete(socket));
      open.add(socket);
      if (server) server.emit("connection", socket);
      else socket.destroy();
    });
    // Running out of descriptors fails one accept, and must not end the platform.
    listener.on("error", () => {});
    listener.maxConnections = CONNECTIONS_PER_MEMBER * this.attachments.size;
    listener.listen({ fd: this.#slot.namespace.listenTcp(mmdsAddress, HTTP_PORT) });
    this.#undo.defer(() => {
      listener.close();
      for (const socket of open) socket.resetAndDestroy();
    });
  }
}

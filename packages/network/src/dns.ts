import { createSocket, type RemoteInfo } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import { GUEST_NETWORK } from "@fireworks/core";
import { type Answer, decode, encode, type Packet, RECURSION_AVAILABLE } from "dns-packet";
import type { NetNamespace } from "./net-namespace.ts";
import type { Endpoint } from "./relay.ts";
import { DNS_PORT } from "./rules.ts";

const UPSTREAM_MS = 2000;
const MAX_QUERIES_PER_CLONE = 128;
const SERVER_FAILURE = 2;
const NO_SUCH_NAME = 3;

/** Reads an entry of `dns.getServers()`, which has a port only where that is not the usual one. */
export function parseResolver(text: string): Endpoint {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([\d.]+)):(\d+)$/.exec(text) ?? [];
  return { host: bracketed ?? plain ?? text, port: Number(port ?? DNS_PORT) };
}

/** Answers for the platform's own name, and asks `resolvers`, in turn, about the rest. With none, no other name exists. */
export function serveDns(hub: NetNamespace, resolvers: Endpoint[]): Disposable {
  const server = createSocket("udp4");
  const inFlight = new Map<string, number>();
  const closing = new AbortController();

  async function serve(message: Buffer, client: RemoteInfo): Promise<void> {
    const others = inFlight.get(client.address) ?? 0;
    if (others >= MAX_QUERIES_PER_CLONE) return;
    inFlight.set(client.address, others + 1);
    try {
      server.send(await answer(message, resolvers, closing.signal), client.port, client.address);
    } finally {
      const left = (inFlight.get(client.address) ?? 1) - 1;
      if (left > 0) inFlight.set(client.address, left);
      else inFlight.delete(client.address);
    }
  }

  // A malformed query, or a reply to a clone that has gone, concerns nobody else.
  server.on("error", () => {});
  server.on("message", (message, client) => serve(message, client).catch(() => {}));
  server.bind({ fd: hub.bindUdp(GUEST_NETWORK.servicesAddress, DNS_PORT) });
  return {
    [Symbol.dispose]: () => {
      closing.abort();
      server.close();
    },
  };
}

async function answer(message: Buffer, resolvers: Endpoint[], closing: AbortSignal): Promise<Buffer> {
  const query = decode(message);
  const question = query.questions?.[0];
  if (question?.name.toLowerCase() === GUEST_NETWORK.hostName) {
    const record: Answer = { type: "A", name: question.name, ttl: 60, data: GUEST_NETWORK.hostAddress };
    return reply(query, 0, question.type === "A" ? [record] : []);
  }
  for (const resolver of resolvers) {
    // If this resolver fails the next is asked, and if all do, the guest is told so below.
    const response = await ask(resolver, message, closing).catch(() => undefined);
    if (response) return response;
  }
  return reply(query, resolvers.length > 0 ? SERVER_FAILURE : NO_SUCH_NAME, []);
}

function reply({ id, questions }: Packet, status: number, answers: Answer[]): Buffer {
  return encode({ type: "response", id, flags: RECURSION_AVAILABLE | status, questions, answers });
}

async function ask({ host, port }: Endpoint, message: Buffer, closing: AbortSignal): Promise<Buffer> {
  await using socket = createSocket(isIPv6(host) ? "udp6" : "udp4");
  const signal = AbortSignal.any([closing, AbortSignal.timeout(UPSTREAM_MS)]);
  socket.connect(port, host);
  await once(socket, "connect", { signal });
  socket.send(message);
  const [response] = await once(socket, "message", { signal });
  return response;
}

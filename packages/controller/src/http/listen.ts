import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo, Server } from "node:net";
import { hostname } from "node:os";
import { type ApiAddress, FwError, regularly, type Settings } from "@fireworks/core";
import type { Switchboard } from "@fireworks/streams";
import type { FastifyInstance } from "fastify";
import { closeWithGrace, tuneServer } from "./server.ts";
import { routeSpecialRequests } from "./upgrades.ts";

/** How soon a renewed certificate is in use. */
const RELOAD_MS = 60_000;
const LOOPBACK = "127.0.0.1";

export interface Listening {
  /** Plain HTTP, for this host. */
  local: ApiAddress;
  /** For other hosts. */
  advertised: ApiAddress;
}

/** With TLS, the configured port speaks only that, and this host's own clients get a port on loopback. */
export async function listen(
  undo: AsyncDisposableStack,
  server: FastifyInstance,
  { host, port, tls }: Pick<Settings, "host" | "port" | "tls">,
  switchboard: Switchboard,
): Promise<Listening> {
  const addressOf = (listener: Server, hostForWildcard: string): ApiAddress => {
    const bound = listener.address() as AddressInfo;
    const isWildcard = bound.address === "0.0.0.0" || bound.address === "::";
    return { host: isWildcard ? hostForWildcard : bound.address, port: bound.port };
  };
  const refuse = (cause: Error): never => {
    const remedy = "Choose another FW_PORT or FW_HOST. Port 0 picks a free one.";
    throw new FwError("BAD_SETTING", `Cannot listen on ${host}:${port}: ${cause.message}`, { remedy, cause });
  };
  routeSpecialRequests(tuneServer(server.server), server.routing, switchboard);
  await server.listen(tls ? { host: LOOPBACK, port: 0 } : { host, port }).catch(refuse);
  const local = addressOf(server.server, LOOPBACK);
  if (!tls) return { local, advertised: addressOf(server.server, hostname()) };

  const secure = undo.adopt(tuneServer(createTlsServer(server.routing)), closeWithGrace);
  routeSpecialRequests(secure, server.routing, switchboard);
  const load = async (): Promise<void> => {
    try {
      secure.setSecureContext({ cert: await readFile(tls.cert), key: await readFile(tls.key) });
    } catch (cause) {
      throw new FwError("BAD_SETTING", `Cannot use FW_TLS_CERT and FW_TLS_KEY: ${(cause as Error).message}`, { cause });
    }
  };
  await load();
  undo.use(regularly(RELOAD_MS, load, (err) => server.log.warn({ err }, "the certificate in use stays")));
  await once(secure.listen(port, host), "listening").catch(refuse);
  return { local, advertised: { ...addressOf(secure, hostname()), ...(tls.name && { host: tls.name }), tls: true } };
}

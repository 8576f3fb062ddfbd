/**
 * The baseline of the control plane, as a program: a fastify proxy or, with no port to forward to, the handler's
 * server.
 */
import { once } from "node:events";
import { Agent, createServer, type IncomingMessage, request, type Server } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { json, text } from "node:stream/consumers";
import Fastify from "fastify";
import { workloadPath } from "../measure.ts";

function handlerServer(): Server {
  const { main } = createRequire(import.meta.url)(workloadPath("echo.js"));
  return createServer(async (incoming, response) => response.end(JSON.stringify(main(await json(incoming)))));
}

async function proxyServer(port: number): Promise<Server> {
  const headers = { "content-type": "application/json" };
  const agent = new Agent({ keepAlive: true });
  const options = { host: "127.0.0.1", port, method: "POST", path: "/echo", headers, agent };
  const proxy = Fastify().post("/fn/echo", async ({ body }, reply) => {
    const [response] = (await once(request(options).end(JSON.stringify(body)), "response")) as [IncomingMessage];
    return reply.type("application/json").send(await text(response));
  });
  await proxy.ready();
  return proxy.server;
}

const [handlerPort] = process.argv.slice(2);
const server = handlerPort ? await proxyServer(Number(handlerPort)) : handlerServer();
await once(server.listen(0, "127.0.0.1"), "listening");
process.on("disconnect", () => process.exit());
process.send?.((server.address() as AddressInfo).port);

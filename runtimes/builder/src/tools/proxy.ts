/**
 * The HTTP proxy that a build's tools are pointed at. It runs in the build's own machine, and gives it no more reach.
 *
 * Tools and lock files name the public registries by their https addresses, and a build may have no route to those.
 * So the proxy answers for them, under a certificate of its own, and asks the gateway. All else it passes straight on,
 * where the machine's own firewall decides.
 */
import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { type AddressInfo, connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { RegistryRoute } from "@fireworks/core";
import type { GatewayClient } from "../gateway-client.ts";
import type { Certificates } from "./certificates.ts";

const HOP_HEADERS = ["connection", "keep-alive", "proxy-connection", "transfer-encoding"];

export class RegistryProxy implements Disposable {
  /** The hosts that a tool has asked for and that could not be reached, each with the reason. */
  readonly unreached = new Map<string, string>();
  readonly #routes: RegistryRoute[];
  readonly #gateway: GatewayClient;
  readonly #plain: http.Server;
  readonly #secure: https.Server;

  private constructor(routes: RegistryRoute[], gateway: GatewayClient, { key, cert }: Certificates) {
    this.#routes = routes;
    this.#gateway = gateway;
    this.#plain = http.createServer({ keepAliveTimeout: 0 }, (request, response) =>
      // Some tools open a tunnel for plain HTTP too, and then give only a path.
      this.#forward(URL.parse(request.url ?? "", `http://${request.headers.host}`), request, response),
    );
    this.#secure = https.createServer({ key, cert, keepAliveTimeout: 0 }, (request, response) =>
      this.#forward(URL.parse(`https://${request.headers.host}${request.url}`), request, response),
    );
    this.#plain.on("connect", (request, socket) => this.#tunnel(request.url ?? "", socket));
  }

  static async open(
    routes: RegistryRoute[],
    gateway: GatewayClient,
    certificates: Certificates,
  ): Promise<RegistryProxy> {
    const proxy = new RegistryProxy(routes, gateway, certificates);
    await once(proxy.#plain.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#plain.address() as AddressInfo).port}`;
  }

  [Symbol.dispose](): void {
    this.#plain.close().closeAllConnections();
  }

  #tunnel(target: string, tool: Duplex): void {
    // An error closes the socket, which is how the tool learns of it.
    tool.on("error", () => {});
    const established = (): boolean => tool.write("HTTP/1.1 200 Connection established\r\n\r\n");
    const answered = ["https", "http"].find((scheme) => {
      const origin = URL.parse(`${scheme}://${target}`)?.origin;
      return this.#routes.some(({ prefix }) => prefix.startsWith(`${origin}/`));
    });
    const [, host = "", port] = /^\[?(.*?)\]?:(\d+)$/.exec(target) ?? [];
    if (answered && !(answered === "http" && port === "443")) {
      established();
      (answered === "https" ? this.#secure : this.#plain).emit("connection", tool);
      return;
    }
    const far = connect(Number(port ?? 0) % 65_536, host);
    const refuse = (error: Error): void => {
      this.unreached.set(target, error.message);
      tool.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    };
    far.once("error", refuse);
    far.once("connect", () => {
      far.off("error", refuse);
      established();
      // A failure destroys both sockets.
      pipeline(tool, far, tool, () => {});
    });
  }

  #forward(url: URL | null, request: http.IncomingMessage, response: http.ServerResponse): void {
    if (!url || !/^https?:$/.test(url.protocol)) {
      response.writeHead(400).end();
      return;
    }
    const { method = "GET" } = request;
    const headers = withoutHopHeaders(request.headers);
    const route = this.#routes.find(({ prefix }) => url.href.startsWith(prefix));
    // A project's own token is for the registry that it names, and would mean nothing to the host's mirror of that.
    const isForGateway = route && ["GET", "HEAD"].includes(method) && !(route.isMirrored && headers.authorization);
    const outgoing = isForGateway
      ? this.#gateway.askRegistry(method, url.href, headers)
      : (url.protocol === "https:" ? https : http).request(url, { method, headers });

    outgoing.on("response", (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode ?? 502, withoutHopHeaders(reply.headers)), () => {});
    });
    outgoing.on("error", (error) => {
      if (isForGateway || response.headersSent) return void response.destroy();
      this.unreached.set(url.host, error.message);
      // Tools try again for minutes after a broken connection or a 5xx, and give up at once after a 403.
      response.writeHead(403).end();
    });
    request.pipe(outgoing);
  }
}

function withoutHopHeaders(headers: http.IncomingHttpHeaders): http.IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name)));
}

/**
 * A build's one way to the platform: an HTTP server on the host's loopback, for as long as that build runs. Its paths
 * begin with a random token, since other users of the host can reach the port too.
 *
 *     GET  /source              the file or zip that was uploaded
 *     GET  /installed?key=      the layer that an earlier build installed from the same inputs, or 404
 *     POST /installed-before    the same for a version of data format 1, from that format's cache
 *     GET  /layer?sha256=       a layer's bytes
 *     PUT  /layer[?key=]        takes a layer, and with a key keeps it for later builds
 *     GET  /registry?url=       what the host's registry, index or Debian mirror has at that address
 */
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { FwError, MIB, type RegistryRoute, Sha256 } from "@fireworks/core";
import type { BuildLayers, LayerFile } from "./build-layers.ts";
import { layerFromOldCache } from "./format-1-cache.ts";
import type { BuilderHost, BuildRequest } from "./host.ts";
import { readHostConfig } from "./registries/host-config.ts";
import { Registries } from "./registries/registries.ts";

const MAX_CONNECTIONS = 256;

export class Gateway implements AsyncDisposable {
  readonly #host: BuilderHost;
  readonly #request: BuildRequest;
  readonly #layers: BuildLayers;
  readonly #token = randomBytes(16).toString("hex");
  readonly #server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    const served = this.#serve(request, response).catch((error) => this.#fail(response, error));
    this.#open.add(served);
    served.then(() => this.#open.delete(served));
  });
  readonly #open = new Set<Promise<void>>();
  #registries: Registries | undefined;
  #fault: FwError | undefined;

  private constructor(host: BuilderHost, request: BuildRequest, layers: BuildLayers) {
    this.#host = host;
    this.#request = request;
    this.#layers = layers;
    this.#server.maxConnections = MAX_CONNECTIONS;
  }

  static async open(host: BuilderHost, request: BuildRequest, layers: BuildLayers): Promise<Gateway> {
    const gateway = new Gateway(host, request, layers);
    await once(gateway.#server.listen(0, "127.0.0.1"), "listening");
    return gateway;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  /** The first failure of the platform's own, such as a store that cannot be reached, or a full disk. */
  get fault(): FwError | undefined {
    return this.#fault;
  }

  urlAt(address: string): string {
    return `http://${address}:${this.port}/${this.#token}`;
  }

  /** Until this is called, the build reaches no registry. */
  openRegistries(): RegistryRoute[] {
    this.#registries ??= new Registries(readHostConfig(process.env));
    return this.#registries.routes;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#server.close().closeAllConnections();
    await this.#registries?.[Symbol.asyncDispose]();
    await Promise.all(this.#open);
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = URL.parse(request.url ?? "", "http://gateway") ?? new URL("http://gateway");
    const [, token, name] = pathname.split("/");
    const digest = (parameter: string): string | undefined => Sha256.safeParse(searchParams.get(parameter)).data;
    const reply = (layer?: LayerFile): void => void response.writeHead(layer ? 200 : 404).end(JSON.stringify(layer));
    if (token !== this.#token) return reply();

    switch (`${request.method} ${name}`) {
      case "GET source":
        return pipeline(this.#host.store.code.read(this.#request.version.code.sha256), response);
      case "GET installed":
        return reply(await this.#layers.find(digest("key") ?? "none"));
      case "POST installed-before":
        return reply(await layerFromOldCache(this.#host, this.#request, this.#layers, request));
      case "GET layer": {
        const file = await this.#layers.fileOf({ sha256: digest("sha256") ?? "" });
        return pipeline(createReadStream(file, { highWaterMark: MIB }), response);
      }
      case "PUT layer":
        return reply(await this.#layers.receive(request, digest("key")));
      case "GET registry":
      case "HEAD registry":
        return this.#registries ? this.#registries.serve(searchParams.get("url") ?? "", request, response) : reply();
      default:
        return reply();
    }
  }

  #fail(response: ServerResponse, thrown: unknown): void {
    const hasHungUp = /^(?:ERR_STREAM_PREMATURE_CLOSE|ECONNRESET|EPIPE)$/.test(
      (thrown as { code?: string }).code ?? "",
    );
    if (!hasHungUp) this.#fault ??= FwError.from(thrown);
    response.destroy();
  }
}

import { once } from "node:events";
import { Agent, type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import type { Readable } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { BundleLayer } from "@fireworks/core";

export type LayerFile = Pick<BundleLayer, "sha256" | "bytes">;

/** Talks to packages/builder/src/gateway.ts, which lists the routes. The host holds the whole build to a deadline. */
export class GatewayClient implements Disposable {
  readonly #url: string;
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 64 });

  constructor(url: string) {
    this.#url = url;
  }

  async source(): Promise<Buffer> {
    return buffer(await this.#send("GET", "source"));
  }

  async findInstalled(key: string): Promise<LayerFile | undefined> {
    return layerIn(await this.#send("GET", `installed?key=${key}`));
  }

  async findInstalledBefore(inputs: unknown): Promise<LayerFile | undefined> {
    return layerIn(await this.#send("POST", "installed-before", [JSON.stringify(inputs)]));
  }

  getLayer({ sha256 }: LayerFile): Promise<Readable> {
    return this.#send("GET", `layer?sha256=${sha256}`);
  }

  async putLayer(content: Readable, key = ""): Promise<LayerFile> {
    return (await json(await this.#send("PUT", `layer?key=${key}`, content))) as LayerFile;
  }

  /** Begins a request for something that one of the host's registries has. */
  askRegistry(method: string, url: string, headers: OutgoingHttpHeaders): ClientRequest {
    return request(`${this.#url}/registry?url=${encodeURIComponent(url)}`, { method, headers, agent: this.#agent });
  }

  [Symbol.dispose](): void {
    this.#agent.destroy();
  }

  async #send(method: string, path: string, body: Readable | string[] = []): Promise<IncomingMessage> {
    const outgoing = request(`${this.#url}/${path}`, { method, agent: this.#agent });
    const [[response]] = await Promise.all([once(outgoing, "response"), pipeline(body, outgoing)]);
    return response;
  }
}

async function layerIn(response: IncomingMessage): Promise<LayerFile | undefined> {
  const body = await buffer(response);
  return response.statusCode === 200 ? JSON.parse(body.toString()) : undefined;
}

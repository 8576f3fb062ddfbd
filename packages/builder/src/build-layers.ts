import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { type BundleLayer, FwError, LIMITS, MIB, tenantOf } from "@fireworks/core";
import { writeAndHash } from "@fireworks/store";
import type { BuilderHost, BuildRequest } from "./host.ts";
import { LayerCache } from "./layer-cache.ts";

/** A build makes a handful. */
const MAX_RECEIVED = 16;

export type LayerFile = Pick<BundleLayer, "sha256" | "bytes">;

/**
 * The layers that one build may read: those that it has sent or found in the cache, and the stored ones that it was
 * offered. A build is a tenant's code, so it gets no other by naming its SHA-256.
 */
export class BuildLayers {
  readonly #host: BuilderHost;
  readonly #request: BuildRequest;
  /** Holds each layer that is at hand, under its SHA-256. */
  readonly #folder: string;
  readonly #cache: LayerCache;
  /** These three are by SHA-256. */
  readonly #sizes = new Map<string, number>();
  readonly #files = new Map<string, Promise<string>>();
  readonly #offered = new Map<string, BundleLayer>();
  #received = 0;
  #receivedBytes = 0;

  constructor(host: BuilderHost, request: BuildRequest, folder: string) {
    this.#host = host;
    this.#request = request;
    this.#folder = folder;
    this.#cache = new LayerCache(host.settings.home, tenantOf(request.version));
  }

  /** They must belong to a version that is kept, so that the store goes on holding them. */
  offer(stored: BundleLayer[]): void {
    for (const layer of stored) {
      this.#offered.set(layer.sha256, layer);
      this.#sizes.set(layer.sha256, layer.bytes);
    }
  }

  /** The live version's layer comes first, so that a redeploy on another host keeps the very same dependencies. */
  async find(key: string): Promise<LayerFile | undefined> {
    if (this.#request.reuse.reinstall) return undefined;
    const offered = this.#offered.values().find((layer) => layer.key === key);
    if (offered) return offered;
    const sha256 = await this.#cache.take(key, this.#folder);
    return sha256 === undefined ? undefined : this.#noteAtHand(sha256);
  }

  /** With a key, later builds of the namespace may take it. */
  async receive(content: AsyncIterable<Buffer>, key?: string): Promise<LayerFile> {
    this.#received++;
    if (this.#received > MAX_RECEIVED) throw new FwError("TOO_LARGE", "The build has sent too many layers.");
    const partial = this.scratchFile();
    const sha256 = await writeAndHash(partial, this.#withinLimit(content));
    await rename(partial, join(this.#folder, sha256));
    if (key) await this.#cache.put(key, sha256, join(this.#folder, sha256));
    return this.#noteAtHand(sha256);
  }

  /** A new name for a file that goes with the build. */
  scratchFile(): string {
    return join(this.#folder, randomUUID());
  }

  /** What a build says of a layer, with the size that it really has. */
  readonly checked = (layer: BundleLayer): BundleLayer => ({ ...layer, bytes: this.#sizeOf(layer) });

  readonly fileOf = ({ sha256 }: Pick<BundleLayer, "sha256">): Promise<string> => {
    this.#sizeOf({ sha256 });
    const file = this.#files.get(sha256) ?? this.#download(sha256);
    this.#files.set(sha256, file);
    return file;
  };

  async store(layer: BundleLayer): Promise<void> {
    if (this.#offered.has(layer.sha256)) return;
    const stored = await this.#host.store.code.put(createReadStream(await this.fileOf(layer), { highWaterMark: MIB }));
    if (stored === layer.sha256) return;
    throw new FwError("INTERNAL", "A layer in the host's cache is damaged.", { remedy: "Deploy with --reinstall." });
  }

  #sizeOf({ sha256 }: Pick<BundleLayer, "sha256">): number {
    const bytes = this.#sizes.get(sha256);
    if (bytes === undefined) throw new FwError("GUEST_PROTOCOL", "The build named a layer that it was not given.");
    return bytes;
  }

  async #download(sha256: string): Promise<string> {
    const file = this.scratchFile();
    await writeAndHash(file, this.#host.store.code.read(sha256));
    return file;
  }

  async #noteAtHand(sha256: string): Promise<LayerFile> {
    const file = join(this.#folder, sha256);
    const { size: bytes } = await stat(file);
    this.#sizes.set(sha256, bytes);
    this.#files.set(sha256, Promise.resolve(file));
    return { sha256, bytes };
  }

  /** The function's own layers and those that only its build needs may each fill a code drive. */
  async *#withinLimit(content: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    const maxBytes = 2 * LIMITS.codeDriveBytes;
    for await (const chunk of content) {
      this.#receivedBytes += chunk.length;
      if (this.#receivedBytes > maxBytes)
        throw new FwError("TOO_LARGE", `The build sent more than ${maxBytes / MIB} MB.`);
      yield chunk;
    }
  }
}

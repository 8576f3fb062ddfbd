import { mkdirSync, readdirSync, rmSync, type Stats } from "node:fs";
import { join } from "node:path";
import { listTree, packLayer, unpackLayers } from "@fireworks/native/layer-archive";
import type { GatewayClient, LayerFile } from "./gateway-client.ts";

/** What build tools keep for their next run, which a function never reads. */
const TOOL_CACHES = /(?:^|\/)(?:node_modules\/\.(?:cache|vite|vite-temp)|\.next\/cache|\.turbo)$/;

export type Listing = Map<string, Stats>;

/** A folder that layers are unpacked into, and made from. */
export class Tree {
  readonly folder: string;
  readonly #gateway: GatewayClient;

  constructor(folder: string, gateway: GatewayClient) {
    this.folder = folder;
    this.#gateway = gateway;
  }

  /** Empties the folder, and then unpacks the layers into it. */
  async reset(layers: LayerFile[] = []): Promise<void> {
    mkdirSync(this.folder, { recursive: true });
    for (const name of readdirSync(this.folder)) rmSync(join(this.folder, name), { recursive: true });
    await this.add(layers);
  }

  add(layers: LayerFile[]): Promise<void> {
    return unpackLayers(
      layers.map((layer) => () => this.#gateway.getLayer(layer)),
      this.folder,
    );
  }

  list(): Listing {
    return listTree(this.folder, (path) => TOOL_CACHES.test(path));
  }

  /** What has been added or rewritten. A layer cannot say that a file has gone. */
  changesSince(before: Listing): Listing {
    const changes = this.list();
    for (const [path, now] of changes) {
      const then = before.get(path);
      if (then && isUnchanged(then, now)) changes.delete(path);
    }
    return changes;
  }

  /** With a key, later builds may take the layer in place of installing it. */
  send(files: Listing, key?: string): Promise<LayerFile> {
    return this.#gateway.putLayer(packLayer(this.folder, files), key);
  }
}

function isUnchanged(then: Stats, now: Stats): boolean {
  if (then.isDirectory() && now.isDirectory()) return true;
  return then.mtimeMs === now.mtimeMs && then.size === now.size && then.mode === now.mode && then.ino === now.ino;
}

/**
 * Turns a version into a folder that a guest can load. A version is built once, into a bundle that is stored with it.
 * Every later call, on any host, starts from that bundle and needs no registry.
 *
 * Whatever reads a tenant's source runs in a machine (build-machine.ts), where runtimes/builder does the work. This
 * side only moves bytes: through the build's gateway, into the store, and out of the layers.
 */
import { hash } from "node:crypto";
import { cp, mkdir } from "node:fs/promises";
import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import {
  type Annotated,
  type BuildReport,
  type Bundle,
  type BundleLayer,
  LAYERS_FOLDER,
  MIB,
  workFolderIn,
} from "@fireworks/core";
import { removeTree, temporaryFolder } from "@fireworks/native";
import { BuildLayers } from "./build-layers.ts";
import { BuildMachine, NeedsTools } from "./build-machine.ts";
import { FairTurns } from "./fair-turns.ts";
import { Gateway } from "./gateway.ts";
import type { BuilderHost, BuildRequest } from "./host.ts";
import { LayerCache } from "./layer-cache.ts";
import { runLayerTool } from "./run-layer-tool.ts";

/** Builds are outside the clones' memory budget. Together they may take this share of the host's memory. */
const HOST_MEMORY_SHARE = 0.5;

/** A function's folder, ready to load. Disposing removes what is left of it. */
export interface BuiltCode extends AsyncDisposable {
  root: string;
  entry: string;
  handler?: string | undefined;
  /** Whether to force compilation. */
  jit: boolean;
  needsNumba: boolean;
  looksLikeLambda: boolean;
  bundle: BuildReport["bundle"];
  warnings: string[];
}

interface Ready {
  bundle: Bundle;
  annotated: Annotated;
}

export class Builder {
  readonly #host: BuilderHost;
  readonly #turns: FairTurns;

  private constructor(host: BuilderHost) {
    this.#host = host;
    const fitting = Math.floor((totalmem() * HOST_MEMORY_SHARE) / (host.settings.limits.buildMemoryMb * MIB));
    this.#turns = new FairTurns(Math.max(2, Math.min(fitting, 2 * availableParallelism())));
  }

  static async open(host: BuilderHost): Promise<Builder> {
    await LayerCache.sweep(host.settings.home);
    return new Builder(host);
  }

  async build(request: BuildRequest): Promise<BuiltCode> {
    const { version, stages, signal } = request;
    await using stack = new AsyncDisposableStack();
    const folder = await temporaryFolder(stack, workFolderIn(this.#host.settings.home));
    await using scratch = new AsyncDisposableStack();
    const layers = new BuildLayers(this.#host, request, await temporaryFolder(scratch, folder));

    const root = join(folder, "code");
    const { bundle, annotated } = await this.#turns.run(version.namespace, async () => {
      const ready = await this.#ensureBundle(request, layers, folder);
      await stages.run("unpack", async () => {
        await mkdir(root);
        const files = await Promise.all([...ready.bundle.layers, ready.annotated.layer].map(layers.fileOf));
        await runLayerTool(["unpack", root, ...files], signal);
      });
      return ready;
    });
    await this.#addPrograms(request, root);

    const undo = stack.move();
    return {
      root,
      entry: bundle.entry.file,
      handler: bundle.entry.handler,
      jit: version.jit,
      needsNumba: annotated.needsNumba,
      looksLikeLambda: annotated.looksLikeLambda,
      bundle: summaryOf(bundle),
      warnings: [...bundle.warnings, ...annotated.warnings],
      [Symbol.asyncDispose]: () => undo.disposeAsync(),
    };
  }

  async #ensureBundle(request: BuildRequest, layers: BuildLayers, folder: string): Promise<Ready> {
    const { version, reuse, stages } = request;
    const { bundles } = this.#host.store;
    const own = await bundles.get(version.id);
    const inherited = !own && reuse.bundleOf ? await bundles.get(reuse.bundleOf) : undefined;
    const stored = own ?? (inherited && (await bundles.add(version.id, inherited)));
    if (stored) return this.#annotate(request, layers, folder, stored);

    const built = await this.#buildBundle(request, layers, folder);
    const standing = await stages.run("store the bundle", async () => {
      for (const layer of built.bundle.layers) await layers.store(layer);
      return bundles.add(version.id, built.bundle);
    });
    // Several invokers may build a version of format 1 at once. All must then run the bundle that was stored first.
    const isOwn = JSON.stringify(standing) === JSON.stringify(built.bundle);
    return isOwn ? built : this.#annotate(request, layers, folder, standing);
  }

  async #annotate(request: BuildRequest, layers: BuildLayers, folder: string, bundle: Bundle): Promise<Ready> {
    layers.offer(bundle.layers);
    await using gateway = await Gateway.open(this.#host, request, layers);
    await using machine = await BuildMachine.start(this.#host, request, { gateway, folder, hasTools: false });
    const { annotated } = await machine.ask({ step: "annotate", bundle }, "ready");
    return { bundle, annotated };
  }

  /** Most deploys have nothing to install or to run, so the first try is in a machine that starts at once. */
  async #buildBundle(request: BuildRequest, layers: BuildLayers, folder: string): Promise<Ready> {
    const { namespace, name, build } = request.version;
    const { releases, bundles, secrets: secretStore } = this.#host.store;
    const live = request.reuse.reinstall ? undefined : await releases.getLive(namespace, name);
    layers.offer((live && (await bundles.get(live.version.id)))?.layers ?? []);
    const secrets = await secretStore.reveal(namespace, build?.secrets ?? []);
    await using gateway = await Gateway.open(this.#host, request, layers);

    const attempt = async (hasTools: boolean): Promise<Ready> => {
      await using machine = await BuildMachine.start(this.#host, request, { gateway, folder, hasTools });
      machine.hide(Object.values(secrets));
      const system: BundleLayer[] = await machine.addSystemPackages();
      const { bundle, annotated } = await machine.ask({ step: "build", secrets }, "ready");
      return { bundle: { ...bundle, layers: [...system, ...bundle.layers].map(layers.checked) }, annotated };
    };
    try {
      return await attempt(false);
    } catch (error) {
      if (!(error instanceof NeedsTools)) throw error;
    }
    return await attempt(true);
  }

  /** These are the platform's own, such as ffmpeg, and so no part of the bundle. */
  async #addPrograms({ version: { layers = [] }, stages }: BuildRequest, root: string): Promise<void> {
    const target = join(root, LAYERS_FOLDER);
    // The folder may have come with something of this name, such as a link.
    if (layers.length > 0) await removeTree(target);
    for (const layer of layers) {
      await stages.run(`add ${layer}`, async () =>
        cp(await this.#host.ensureLayer(layer), target, { recursive: true }),
      );
    }
  }
}

function summaryOf(bundle: Bundle): BuildReport["bundle"] {
  const layers = bundle.layers.map(({ kind, sha256, bytes }) => ({ kind, sha256, bytes }));
  return { sha256: hash("sha256", JSON.stringify(bundle)), layers };
}

/**
 * Installs packages once for each set of inputs. A package manager runs in a folder that holds only its inputs: the
 * manifests, the lock file, and any local packages. Their digest is the key of the layer that it leaves. So the key
 * covers all that could have shaped that layer, and a change to any other file of the source installs nothing.
 */
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import type { BundleLayer } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import { listTree } from "@fireworks/native/layer-archive";
import type { Job } from "./job.ts";
import { refuseSecretsIn } from "./secret-check.ts";
import type { Toolbox } from "./tools/toolbox.ts";
import { type Listing, Tree } from "./tree.ts";

/** The files that an install is shown, by their paths. */
export class Inputs {
  readonly files = new Map<string, { content: Buffer; mode: number }>();
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  set(path: string, text: string): void {
    this.files.set(path, { content: Buffer.from(text), mode: 0o644 });
  }

  /** Adds a text file of the source, if it is there, as plain UTF-8, which every tool reads. */
  addText(path: string): void {
    const stats = statSync(join(this.#source, path), { throwIfNoEntry: false });
    if (stats?.isFile()) this.set(path, decodeFile(readFileSync(join(this.#source, path))).replaceAll("\r\n", "\n"));
  }

  /** Adds a file or a whole folder of the source, if it is there. A file that has been added already stays. */
  add(given: string): void {
    const path = posix.join(given, ".");
    const stats = isInside(path) ? lstatSync(join(this.#source, path), { throwIfNoEntry: false }) : undefined;
    const inner = stats?.isDirectory() ? [...listTree(join(this.#source, path)).keys()] : [""];
    for (const file of stats ? inner.map((name) => posix.join(path, name)) : []) {
      const found = statSync(join(this.#source, file));
      if (!found.isFile() || this.files.has(file)) continue;
      this.files.set(file, { content: readFileSync(join(this.#source, file)), mode: found.mode });
    }
  }
}

export const isInside = (path: string): boolean => !/^(?:[/~]|\.\.(?:\/|$))/.test(posix.normalize(path));

export interface Recipe {
  stage: string;
  /** Whatever shapes the result, beside the inputs. */
  variant: unknown;
  install(tools: Toolbox): Promise<unknown>;
}

export class CachedInstall {
  readonly #job: Job;
  readonly #inputs: Inputs;
  readonly #tree: Tree;
  /** The folder with only the inputs in it, once they have been put there. */
  #beforeInstall: Listing | undefined;
  /** The layer that the last install left in the folder. */
  #installed: BundleLayer | undefined;

  constructor(job: Job, folder: string, inputs = new Inputs(job.source)) {
    this.#job = job;
    this.#inputs = inputs;
    this.#tree = new Tree(folder, job.gateway);
  }

  /** A second recipe runs on what the first has left, so that a project with no lock file is resolved only once. */
  async ensure(recipe: Recipe, kind: BundleLayer["kind"] = "dependencies"): Promise<BundleLayer> {
    const key = this.#keyOf(recipe);
    const found = await this.#job.gateway.findInstalled(key);
    if (found) return { kind, sha256: found.sha256, bytes: found.bytes, key };

    const tools = await this.#job.tools();
    return this.#job.stage(recipe.stage, async () => {
      this.#beforeInstall ??= await this.#placeInputs();
      await recipe.install(tools);
      const changes = this.#tree.changesSince(this.#beforeInstall);
      refuseSecretsIn(this.#tree.folder, changes, this.#job.secrets);
      this.#installed = { kind, ...(await this.#tree.send(changes, key)), key };
      return this.#installed;
    });
  }

  /** Leaves that layer in the folder, and nothing else. */
  async show(layer: BundleLayer): Promise<void> {
    if (layer !== this.#installed || !this.#beforeInstall) return this.#tree.reset([layer]);
    const changes = this.#tree.changesSince(this.#beforeInstall);
    for (const path of this.#inputs.files.keys()) {
      if (!changes.has(path)) rmSync(join(this.#tree.folder, path), { force: true });
    }
  }

  async #placeInputs(): Promise<Listing> {
    await this.#tree.reset();
    for (const [path, { content, mode }] of this.#inputs.files) {
      mkdirSync(dirname(join(this.#tree.folder, path)), { recursive: true });
      writeFileSync(join(this.#tree.folder, path), content, { mode });
    }
    return this.#tree.list();
  }

  #keyOf({ variant }: Recipe): string {
    const { place, version } = this.#job;
    // Native code is built against the runtime's interface, the system packages, and the guest or this very host.
    const platform = [process.versions.modules, version.build?.apt ?? [], place.isGuest || process.execPath];
    const hash = createHash("sha256").update(JSON.stringify([variant, platform]));
    for (const path of [...this.#inputs.files.keys()].sort()) {
      const { content = "", mode = 0 } = this.#inputs.files.get(path) ?? {};
      hash.update(JSON.stringify([path, content.length, mode])).update(content);
    }
    return hash.digest("hex");
  }
}

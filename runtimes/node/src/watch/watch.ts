/** Watches a function on its way into a snapshot, and answers the host's `inspect`. None of this runs in a clone. */
import type { AgentMessage, Obstacle } from "@fireworks/core";
import { addon } from "../addon.ts";
import { lastingConnections, noteOpeners } from "../connections.ts";
import type { Environment } from "../environment.ts";
import { hooks } from "../hooks.ts";
import type { ModuleListener } from "../modules.ts";
import { hasWorkerWithPackages } from "../workers.ts";
import { packageOf } from "./callers.ts";
import { DrawWatch, type PackageDraw } from "./draws.ts";
import { ImportWatch, type Resolution } from "./imports.ts";
import { objectsOfPlatform } from "./platform.ts";
import { mayHideState } from "./process-state.ts";
import { StateRecord } from "./state-record.ts";
import { CANNOT_SHOW, isBookkeeping, TraceWatch } from "./trace.ts";

type Findings = Extract<AgentMessage, { type: "findings" }>;

export class Watch implements ModuleListener, Disposable {
  readonly draws: DrawWatch;
  readonly #environment: Environment;
  readonly #imports = new ImportWatch();
  readonly #openers: Disposable;
  #trace: TraceWatch | undefined;
  /** The state of each file of a package that drew, as of the last `inspect`. */
  #drawers = new Map<string, StateRecord>();
  #hasResolvedFile = false;
  #moduleWithHiddenState: string | undefined;

  constructor(root: string, environment: Environment, withheldSecrets: string[]) {
    objectsOfPlatform();
    this.#environment = environment;
    this.draws = new DrawWatch(root);
    this.#openers = noteOpeners(root);
    addon.startWatch(withheldSecrets.join(" "));
  }

  onResolve(resolution: Resolution): void {
    this.#imports.note(resolution);
    this.#hasResolvedFile ||= resolution.url.startsWith("file:") && !resolution.isRequire;
    if (mayHideState(resolution.url)) this.#moduleWithHiddenState ??= resolution.url;
  }

  onPackageSource(source: string): void {
    this.draws.notePackageSource(source);
  }

  /** `roots` are given to have the state recorded. */
  inspect(roots: unknown[] | undefined): Findings {
    const obstacles = [
      ...this.#environment.takeObstacles(),
      ...nativeObstacles(),
      ...this.#drawObstacles(),
      ...this.#workerObstacles(),
      ...lastingConnections(),
    ];
    const trace = this.#findTrace();
    const imports = this.#imports.take();
    this.#hasResolvedFile = false;
    if (roots) this.#trace = new TraceWatch(roots);
    return { type: "findings", obstacles, imports, hasHooks: Object.values(hooks).flat().length > 0, trace };
  }

  [Symbol.dispose](): void {
    addon.stopWatch();
    this.draws[Symbol.dispose]();
    this.#openers[Symbol.dispose]();
    this.#trace?.[Symbol.dispose]();
  }

  #findTrace(): string | undefined {
    if (!this.#trace) return undefined;
    if (this.#moduleWithHiddenState) return `${CANNOT_SHOW} imported ${this.#moduleWithHiddenState}`;
    // No object leads to an ES module that is imported only by a call, so its state is not in the record.
    return this.#hasResolvedFile ? "imported a module" : this.#trace.find();
  }

  #drawObstacles(): Obstacle[] {
    const draws = this.draws.take();
    const obstacles = draws.map(({ file, ...draw }) => {
      const isKept = draw.isKept || this.#drawers.get(file)?.findChange() !== undefined;
      return { ...draw, isKept };
    });
    // Any draw during the load is an obstacle, so only those of the samples need a record.
    this.#drawers = this.draws.namesLines ? new Map() : recordDrawers(draws);
    return obstacles;
  }

  /** The draws of another thread are not seen. */
  #workerObstacles(): Obstacle[] {
    return hasWorkerWithPackages()
      ? [{ kind: "randomness", subject: "a package in a worker thread", isKept: true }]
      : [];
  }
}

function recordDrawers(draws: PackageDraw[]): Map<string, StateRecord> {
  const isLeftOut = (object: object): boolean => isBookkeeping(object) || objectsOfPlatform().has(object);
  const files = new Set(draws.map(({ file }) => file).filter(Boolean));
  return new Map(files.values().map((file) => [file, new StateRecord([exportsOf(file)], isLeftOut)]));
}

/** The file has run already, so this only looks it up. Where that fails, a pending promise stands for unknown state. */
function exportsOf(file: string): unknown {
  try {
    return require(file);
  } catch {
    return new Promise(() => {});
  }
}

/** runtimes/watch/native-watch.c gives a line for each event. Only addons count, and the libraries that they bring. */
function nativeObstacles(): Obstacle[] {
  const obstacles: Obstacle[] = [];
  for (const line of addon.takeWatched().split("\n")) {
    const [secret, library = ""] = line.split("\t");
    const owner = packageOf(library) ?? (library.endsWith(".node") ? library : undefined);
    if (!owner) continue;
    obstacles.push(
      secret
        ? { kind: "secret", subject: secret, place: owner }
        : { kind: "randomness", subject: owner, site: library },
    );
  }
  return obstacles;
}

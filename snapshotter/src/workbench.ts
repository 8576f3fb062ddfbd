import type { BuiltCode } from "@fireworks/builder";
import { type BuildStages, FwError, parseAllowRule, tenantOf } from "@fireworks/core";
import { allocatedBytes } from "@fireworks/native";
import type { Checkpoint, Machine, MachinePlan, Reply } from "@fireworks/sandbox";
import { importPackage, inspect, loadFunction, type Setting, settingOf } from "./agent-steps.ts";
import type { Bases } from "./bases.ts";
import type { SnapshotHost } from "./host.ts";
import { LambdaGuess } from "./lambda-setting.ts";
import { type Lessons, NO_LESSONS } from "./profiles.ts";
import { requireRoom } from "./snapshot-folder.ts";
import type { TemplateRequest } from "./templates.ts";

/** A machine that was restored from a base, has the function's folder, and is being watched. */
export interface Attempt extends AsyncDisposable {
  guest: Machine;
  setting: Setting;
}

/** All that the attempts at one version's snapshot share. */
export class Workbench {
  readonly host: SnapshotHost;
  readonly request: TemplateRequest;
  readonly code: BuiltCode;
  readonly stages: BuildStages;
  /** The snapshot's folder, which holds the packed code. */
  readonly folder: string;
  readonly guess: LambdaGuess;
  readonly #bases: Bases;

  constructor(parts: Pick<Workbench, "host" | "request" | "code" | "stages" | "folder">, bases: Bases) {
    this.host = parts.host;
    this.request = parts.request;
    this.code = parts.code;
    this.stages = parts.stages;
    this.folder = parts.folder;
    this.guess = new LambdaGuess(parts.request.version, parts.code);
    this.#bases = bases;
  }

  get lessons(): Lessons {
    return this.request.lessons ?? NO_LESSONS;
  }

  get plan(): MachinePlan {
    const { version, allow, signal } = this.request;
    return { size: version.size, allow: allow().map(parseAllowRule), code: this.folder, signal };
  }

  /**
   * A machine that `willCheckpoint` gets only the secrets that may be in a snapshot. Any other gets them all if
   * `hasSecrets` is set, since its memory never reaches a file.
   */
  async begin(options: { numba: boolean } & ({ willCheckpoint: boolean } | { hasSecrets: true })): Promise<Attempt> {
    const { version, loadSecrets } = this.request;
    const willCheckpoint = "willCheckpoint" in options && options.willCheckpoint;
    const secrets = "hasSecrets" in options ? this.request.secrets : loadSecrets;
    const base = await this.#base(options.numba);
    await using stack = new AsyncDisposableStack();
    const restore = (): Promise<Machine> => this.host.guests.restore(base, { ...this.plan, willCheckpoint });
    const guest = stack.use(await this.stages.run("restore the base", restore));
    guest.logs.secrets = Object.values(secrets);
    const root = await guest.mountCode();
    const apiHost = this.host.sandbox.apiHost();
    const { isLambda } = this.guess;
    const setting = settingOf({ version, entry: this.code.entry, root, apiHost, secrets, isLambda, isWatched: true });
    const undo = stack.move();
    return { guest, setting, [Symbol.asyncDispose]: () => undo.disposeAsync() };
  }

  async load({ guest, setting }: Attempt, jit: boolean): Promise<Reply<"loaded">> {
    const entry = { handler: this.code.handler, style: this.request.version.style, jit };
    const loaded = await this.stages.run("load", () => loadFunction(guest, setting, entry));
    this.guess.check(loaded.style);
    return loaded;
  }

  /** Returns the first of the packages that fails, or that leaves an obstacle. The machine is then of no more use. */
  async importAll({ guest, setting }: Attempt, names: string[]): Promise<string | undefined> {
    if (names.length === 0) return undefined;
    return this.stages.run("import packages", async () => {
      for (const name of names) {
        try {
          await importPackage(guest, setting, name);
          if ((await inspect(guest)).obstacles.length > 0) return name;
        } catch (thrown) {
          // Imported where the function imports it, the package will fail there, or work.
          if (FwError.from(thrown).blame === "user") return name;
          throw thrown;
        }
      }
      return undefined;
    });
  }

  async #base(numba: boolean): Promise<Checkpoint> {
    const { version, signal } = this.request;
    const { runtime, size } = version;
    const base = await this.#bases.ensure({ tenant: tenantOf(version), runtime, size, numba }, this.stages, signal);
    await requireRoom(this.folder, await allocatedBytes(base.folder));
    return base;
  }
}

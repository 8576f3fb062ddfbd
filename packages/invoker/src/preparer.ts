/**
 * Turns a version's source into a template that clones can be restored from.
 *
 * A deploy asks for the two steps, `build` and `snapshot`, one after the other. A template is only a cache, so the same
 * steps also run when one is missing: on another invoker, after an upgrade, or after the disk quota has evicted it.
 * The first step then only unpacks the bundle that the version has.
 */
import { type Builder, type BuiltCode, explainMissingLibrary, refuseMissingLibrary } from "@fireworks/builder";
import { type BuildReport, BuildStages, LIMITS, type Progress, type Reuse } from "@fireworks/core";
import { rehearse } from "@fireworks/sandbox";
import type { Clone, Template, TemplateRequest, Templates } from "@fireworks/snapshotter";
import pLimit, { type LimitFunction } from "p-limit";
import type { Logger } from "pino";
import type { CloneSource, Secrets } from "./clone-source.ts";
import { requireImprovement } from "./learning.ts";
import type { Pool } from "./pool.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Tenancy } from "./tenancy.ts";

/** How long a deploy waits for the memory in which to take its snapshot. */
const DEPLOY_PATIENCE_MS = 60 * 60_000;
const VERIFY_STAGE = "restore a clone";

export interface PreparerOptions {
  builder: Builder;
  templates: Templates;
  scheduler: Scheduler;
  tenancy: Tenancy;
  log: Logger;
  stopping: AbortSignal;
}

/** What a deploy's first step leaves for its second. */
interface Built {
  code: BuiltCode | undefined;
  stages: BuildStages;
}

export class Preparer {
  readonly #options: PreparerOptions;
  /** By version id. */
  readonly #built = new Map<string, Built>();
  /** One version's template is made by one caller at a time, and those who come later find it made. */
  readonly #templateTurns = new WeakMap<CloneSource, LimitFunction>();

  constructor(options: PreparerOptions) {
    this.#options = options;
  }

  /** A deploy's first step. A version whose snapshot was kept, as for a rollback, has nothing to build. */
  async build(source: CloneSource, reuse: Reuse, progress: Progress): Promise<void> {
    const { version } = source;
    const { templates, tenancy, stopping } = this.#options;
    tenancy.admit(version.namespace);
    await this.discard(version.id);
    const stages = new BuildStages(stopping, progress);
    const code = templates.has(version.id) ? undefined : await this.#buildCode(source, stages, reuse);
    this.#built.set(version.id, { code, stages });
  }

  /** A deploy's second step. The clone that proves the snapshot becomes the version's first spare. */
  async snapshot(pool: Pool, progress: Progress): Promise<BuildReport> {
    const { id } = pool.version;
    const built = this.#built.get(id) ?? { code: undefined, stages: new BuildStages(this.#options.stopping, progress) };
    try {
      const { template, clone } = await this.#prepare(
        pool,
        await pool.source.currentSecrets(),
        built,
        DEPLOY_PATIENCE_MS,
      );
      const { network, restore, wake } = clone.timing;
      const verified = { name: VERIFY_STAGE, ms: Math.round(network + restore + wake) };
      progress({ type: "progress", stage: verified.name, ms: verified.ms });
      if (pool.version.build) refuseMissingLibrary(template.report.warnings);
      return { ...template.report, stages: [...template.report.stages, verified] };
    } catch (error) {
      throw explainMissingLibrary(error);
    } finally {
      await this.discard(id);
    }
  }

  /** Makes the template of a live version before any call needs it. */
  async prepareAhead(pool: Pool): Promise<void> {
    const secrets = await pool.source.currentSecrets();
    // A call may have had it made meanwhile.
    if (pool.source.template || pool.isBeingPrepared) return;
    await this.#prepare(pool, secrets, this.#nothingBuilt(), LIMITS.queueMs);
  }

  /** For a pool whose calls wait for a template. It never rejects: the scheduler gives those calls the failure. */
  async replaceMissing(pool: Pool): Promise<void> {
    try {
      await this.#prepare(pool, pool.secrets, this.#nothingBuilt(), LIMITS.queueMs);
    } catch (err) {
      this.#options.log.debug({ err }, `the template of ${pool.version.name} could not be made again`);
    }
  }

  /** For a job, which has set its own memory aside and so does not ask the scheduler. */
  ensureTemplate(source: CloneSource, secrets: Secrets, built = this.#nothingBuilt()): Promise<Template> {
    return this.#inTurn(source, async () => {
      const current = source.templateFor(secrets);
      if (current) return current;
      const request = this.#requestFor(source, secrets);
      const template = (await this.#options.templates.find(request)) ?? (await this.#make(source, request, built));
      source.useTemplate(template, request.loadSecrets);
      return template;
    });
  }

  /** Makes the template again, from a new base. The old one serves meanwhile, and stays if this fails. */
  async renew(source: CloneSource): Promise<void> {
    const request = this.#requestFor(source, await source.currentSecrets());
    source.useTemplate(await this.#make(source, request, this.#nothingBuilt()), request.loadSecrets);
  }

  /** As `renew`, with what live calls have shown. It throws if the outcome is no better. */
  async improve(source: CloneSource, old: Template): Promise<void> {
    const secrets = await source.currentSecrets();
    const request: TemplateRequest = {
      ...this.#requestFor(source, secrets),
      lessons: source.findings.beginRound(),
      async approve(made) {
        requireImprovement(old.report, made.report);
        await using clone = await made.clone(secrets);
        await rehearse(clone.agent, source.version, secrets);
      },
    };
    source.useTemplate(await this.#make(source, request, this.#nothingBuilt()), request.loadSecrets);
  }

  /** Removes the code of a deploy that did not go on to its second step. */
  async discard(versionId: string): Promise<void> {
    const built = this.#built.get(versionId);
    this.#built.delete(versionId);
    await built?.code?.[Symbol.asyncDispose]();
  }

  async discardAll(): Promise<void> {
    for (const versionId of this.#built.keys()) await this.discard(versionId);
  }

  /** Taking a snapshot needs a clone's worth of memory, which the clone that proves the snapshot then inherits. */
  #prepare(
    pool: Pool,
    secrets: Secrets,
    built: Built,
    patienceMs: number,
  ): Promise<{ template: Template; clone: Clone }> {
    return this.#options.scheduler.withRoom(pool, secrets, patienceMs, async (current) => {
      const template = await this.ensureTemplate(pool.source, current, built);
      return { template, clone: await pool.source.cloneOf(template, current) };
    });
  }

  async #make(source: CloneSource, request: TemplateRequest, { code, stages }: Built): Promise<Template> {
    await using ready = code ?? (await this.#buildCode(source, stages));
    return await this.#options.templates.make(request, ready, stages);
  }

  #buildCode({ version, allow }: CloneSource, stages: BuildStages, reuse: Reuse = {}): Promise<BuiltCode> {
    const { builder, stopping } = this.#options;
    return builder.build({ version, allow, reuse, stages, signal: stopping });
  }

  #requestFor(source: CloneSource, secrets: Secrets): TemplateRequest {
    const { version } = source;
    this.#options.tenancy.admit(version.namespace);
    return {
      version,
      secrets,
      loadSecrets: source.loadSecretsOf(secrets),
      allow: () => source.allow,
      lessons: source.lessons,
      signal: this.#options.stopping,
    };
  }

  #nothingBuilt(): Built {
    return { code: undefined, stages: new BuildStages(this.#options.stopping) };
  }

  #inTurn<Result>(source: CloneSource, work: () => Promise<Result>): Promise<Result> {
    const turns = this.#templateTurns.get(source) ?? pLimit(1);
    this.#templateTurns.set(source, turns);
    return turns(work);
  }
}

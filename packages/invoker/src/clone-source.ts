import { concurrencyOf, type FunctionVersion, FwError, type Settings } from "@fireworks/core";
import { type JobPlacement, rehearse } from "@fireworks/sandbox";
import { type Clone, NO_LESSONS, type Template } from "@fireworks/snapshotter";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";
import { CloneCalls } from "./clone-calls.ts";
import type { Grants } from "./grants.ts";
import { Findings } from "./learning.ts";

export type Secrets = Record<string, string>;

/** The first maps the pages. The others let the runtime's caches settle. */
const REHEARSALS = 6;

interface Serving {
  clone: Clone;
  secrets: Secrets;
  calls?: CloneCalls;
}

export interface CloneSourceContext {
  settings: Pick<Settings, "limits">;
  store: Pick<Store, "secrets">;
  grants: Grants;
  log: Logger;
  stopping: AbortSignal;
}

/** A restore failed in a way that the template may be to blame for. It is worth another try once that is checked. */
export class SuspectTemplate extends Error {}

/** Holds one version's template, and restores clones from it. The preparer makes that template. */
export class CloneSource {
  readonly version: FunctionVersion;
  /** These are known once there has been a template, and so before there is any clone. */
  concurrency = 1;
  isWebApp = false;
  isLambda = false;
  /** What the clones of the present template have learnt. */
  findings = new Findings(NO_LESSONS);
  /** What the last template was made with. It outlasts a template that the disk quota evicts. */
  lessons = NO_LESSONS;
  readonly #context: CloneSourceContext;
  #template: Template | undefined;
  /** The values that the template saw as it loaded. */
  #loadSecrets: Secrets = {};

  constructor(context: CloneSourceContext, version: FunctionVersion) {
    this.#context = context;
    this.version = version;
  }

  /** Absent before it is first made, while it is suspect, and once the disk quota has evicted it. */
  get template(): Template | undefined {
    return this.#template?.upkeep?.isEvicted() ? undefined : this.#template;
  }

  /** The version's allow rules that still stand. */
  get allow(): string[] {
    return this.#context.grants.allowOf(this.version);
  }

  useTemplate(template: Template, loadSecrets: Secrets): void {
    this.#template = template;
    this.#loadSecrets = loadSecrets;
    this.lessons = template.upkeep?.lessons ?? NO_LESSONS;
    this.findings = new Findings(this.lessons);
    this.concurrency = concurrencyOf(this.version, template.report);
    this.isWebApp = template.report.style === "http";
    this.isLambda = template.report.style === "lambda";
  }

  /** The template, unless it was loaded with a secret that has changed since. */
  templateFor(secrets: Secrets): Template | undefined {
    const isCurrent = Object.entries(this.#loadSecrets).every(([name, value]) => (secrets[name] ?? "") === value);
    return isCurrent ? this.template : undefined;
  }

  async currentSecrets(): Promise<Secrets> {
    const names = this.version.secrets.map(({ name }) => name);
    if (names.length === 0) return {};
    return this.#context.store.secrets.reveal(this.version.namespace, names);
  }

  /** Those of `secrets` that the function may see from load on, and so are in its template. */
  loadSecretsOf(secrets: Secrets): Secrets {
    const atLoad = this.version.secrets.filter((secret) => secret.atLoad);
    return Object.fromEntries(atLoad.map(({ name }) => [name, secrets[name] ?? ""]));
  }

  async restore(secrets: Secrets, placement?: JobPlacement): Promise<Clone> {
    const template = this.templateFor(secrets);
    if (!template) throw new SuspectTemplate("The template has gone.");
    try {
      return await this.cloneOf(template, secrets, placement);
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.blame === "user" || this.#context.stopping.aborted) throw error;
      this.#context.log.warn({ err: error }, `a clone of ${this.version.name} did not start; checking its snapshot`);
      // Another restore may have failed first, and the template may have been replaced already.
      if (this.#template === template) this.#template = undefined;
      throw new SuspectTemplate(error.message, { cause: error });
    }
  }

  async cloneOf(template: Template, secrets: Secrets, placement?: JobPlacement): Promise<Clone> {
    const { findings } = this;
    const clone = await template.clone(secrets, placement);
    clone.agent.onProfile = (profile) => findings.add(profile);
    return clone;
  }

  /** Does in a spare what its first call would otherwise wait for, for as long as no call wants it. */
  async rehearse(pooled: Serving, isStillIdle: () => boolean): Promise<void> {
    const { clone, secrets } = pooled;
    if (isStillIdle()) await clone.mapPages();
    for (let round = 0; round < REHEARSALS && isStillIdle(); round++)
      await rehearse(clone.agent, this.version, secrets);
    if (isStillIdle()) await this.callsOf(pooled).ready();
  }

  /** Once a clone has these, they hear all that its agent says of calls, so no rehearsal may be under way. */
  callsOf(pooled: Serving): CloneCalls {
    const { concurrency, isWebApp } = this;
    const { clone, secrets } = pooled;
    pooled.calls ??= new CloneCalls({ clone, secrets, concurrency, isWebApp, limits: this.#context.settings.limits });
    return pooled.calls;
  }
}

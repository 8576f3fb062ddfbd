import { type BuildReport, type FunctionVersion, FwError } from "@fireworks/core";
import type { JobPlacement } from "@fireworks/sandbox";
import { type Clone, type Progress, rehearse, type Template, type Templates } from "@fireworks/snapshotter";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";
import type { Grants } from "./grants.ts";
import type { Tenancy } from "./tenancy.ts";

export type Secrets = Record<string, string>;

/** The first maps the pages. The others let the runtime's caches settle. */
const REHEARSALS = 6;
const RENEWAL_RETRY_MS = 3_600_000;

interface Prepared {
  template: Template;
  /** As JSON. */
  loadSecrets: string;
}

export interface SupplyContext {
  templates: Templates;
  tenancy: Tenancy;
  store: Pick<Store, "code" | "secrets">;
  grants: Grants;
  log: Logger;
  stopping: AbortSignal;
}

/** Makes one version's clones, and keeps the template that they come from current. */
export class Supply {
  readonly version: FunctionVersion;
  progress: Progress = () => {};
  readonly #context: SupplyContext;
  #prepared: Prepared | undefined;
  #preparing: Promise<unknown> = Promise.resolve();
  #nextRenewal = 0;

  constructor(context: SupplyContext, version: FunctionVersion) {
    this.#context = context;
    this.version = version;
  }

  /** Absent until the template is ready. Until then, making a clone may take a whole build. */
  get report(): BuildReport | undefined {
    const template = this.#prepared?.template;
    return template?.upkeep?.isEvicted() ? undefined : template?.report;
  }

  get isDueForRenewal(): boolean {
    const upkeep = this.report && this.#prepared?.template.upkeep;
    return (upkeep?.isExpired() ?? false) && performance.now() >= this.#nextRenewal;
  }

  get allow(): string[] {
    return this.#context.grants.allowOf(this.version);
  }

  noteUse(): void {
    this.#prepared?.template.upkeep?.noteUse();
  }

  /** Makes the snapshot again, from a new base. The old one serves meanwhile, and stays if this fails. */
  async renew(): Promise<void> {
    this.#nextRenewal = performance.now() + RENEWAL_RETRY_MS;
    this.#prepared = await this.#prepare(this.#loadSecrets(await this.currentSecrets()), true);
    this.#nextRenewal = 0;
  }

  async rehearse({ agent }: Clone, secrets: Secrets, isWanted: () => boolean): Promise<void> {
    for (let round = 0; round < REHEARSALS && isWanted(); round++) await rehearse(agent, this.version, secrets);
  }

  async currentSecrets(): Promise<Secrets> {
    const { namespace, secrets } = this.version;
    if (secrets.length === 0) return {};
    return this.#context.store.secrets.reveal(
      namespace,
      secrets.map(({ name }) => name),
    );
  }

  async makeClone(secrets: Secrets, placement?: JobPlacement): Promise<Clone> {
    const template = await this.#template(secrets);
    try {
      return await template.clone(secrets, placement);
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.blame === "user" || this.#context.stopping.aborted) throw error;
      // The snapshot may have been damaged or replaced. Preparing it again checks it, and rebuilds it if need be.
      this.#context.log.warn({ err: error }, `a clone of ${this.version.name} did not start; checking its snapshot`);
      if (this.#prepared?.template === template) this.#prepared = undefined;
      return (await this.#template(secrets)).clone(secrets, placement);
    }
  }

  /** Callers take turns, so that one build serves them all. */
  #template(secrets: Secrets): Promise<Template> {
    const loadSecrets = this.#loadSecrets(secrets);
    const turn = this.#preparing.then(async () => {
      if (this.report && this.#prepared?.loadSecrets === JSON.stringify(loadSecrets)) return this.#prepared.template;
      this.#prepared = undefined;
      this.#prepared = await this.#prepare(loadSecrets, false);
      return this.#prepared.template;
    });
    this.#preparing = turn.catch(() => {});
    return turn;
  }

  #loadSecrets(secrets: Secrets): Secrets {
    const atLoad = this.version.secrets.filter((secret) => secret.atLoad);
    return Object.fromEntries(atLoad.map(({ name }) => [name, secrets[name] ?? ""]));
  }

  async #prepare(loadSecrets: Secrets, isRenewal: boolean): Promise<Prepared> {
    const { templates, tenancy, store, stopping: signal } = this.#context;
    tenancy.admit(this.version.namespace);
    const { version, progress } = this;
    const getCode = (): Promise<Buffer> => store.code.get(version.code.sha256);
    const allow = (): string[] => this.allow;
    const template = await templates.prepare({ version, getCode, allow, loadSecrets, progress, signal, isRenewal });
    return { template, loadSecrets: JSON.stringify(loadSecrets) };
  }
}

import { type BuildReport, type FunctionVersion, FwError } from "@fireworks/core";
import type { Clone, Progress, Sandbox, Template } from "@fireworks/snapshotter";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";

export type Secrets = Record<string, string>;

export interface SupplyContext {
  sandbox: Sandbox;
  store: Pick<Store, "code" | "secrets">;
  log: Logger;
  stopping: AbortSignal;
}

/** Makes one version's clones, and keeps the template that they come from current. */
export class Supply {
  readonly version: FunctionVersion;
  progress: Progress = () => {};
  readonly #context: SupplyContext;
  #prepared: { template: Template; loadSecrets: string } | undefined;
  #preparing: Promise<unknown> = Promise.resolve();

  constructor(context: SupplyContext, version: FunctionVersion) {
    this.#context = context;
    this.version = version;
  }

  /** Absent until the template is ready. Until then, making a clone may take a whole build. */
  get report(): BuildReport | undefined {
    return this.#prepared?.template.report;
  }

  async currentSecrets(): Promise<Secrets> {
    const { namespace, secrets } = this.version;
    if (secrets.length === 0) return {};
    return this.#context.store.secrets.reveal(
      namespace,
      secrets.map(({ name }) => name),
    );
  }

  async makeClone(secrets: Secrets): Promise<Clone> {
    const template = await this.#template(secrets);
    try {
      return await template.clone(secrets);
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.blame === "user" || this.#context.stopping.aborted) throw error;
      // The snapshot may have been damaged or replaced. Preparing it again checks it, and rebuilds it if need be.
      this.#context.log.warn({ err: error }, `a clone of ${this.version.name} did not start; checking its snapshot`);
      if (this.#prepared?.template === template) this.#prepared = undefined;
      return (await this.#template(secrets)).clone(secrets);
    }
  }

  /** Callers take turns, so that one build serves them all. */
  #template(secrets: Secrets): Promise<Template> {
    const { sandbox, store, stopping } = this.#context;
    const { version } = this;
    const atLoad = version.secrets.filter((secret) => secret.atLoad);
    const loadSecrets = Object.fromEntries(atLoad.map(({ name }) => [name, secrets[name] ?? ""]));
    const turn = this.#preparing.then(async () => {
      if (this.#prepared?.loadSecrets === JSON.stringify(loadSecrets)) return this.#prepared.template;
      this.#prepared = undefined;
      const getCode = (): Promise<Buffer> => store.code.get(version.code.sha256);
      const template = await sandbox.prepare({
        version,
        getCode,
        loadSecrets,
        progress: this.progress,
        signal: stopping,
      });
      this.#prepared = { template, loadSecrets: JSON.stringify(loadSecrets) };
      return template;
    });
    this.#preparing = turn.catch(() => {});
    return turn;
  }
}

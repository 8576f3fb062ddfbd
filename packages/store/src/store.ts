import type { FunctionVersion } from "@fireworks/core";
import type {
  ActivationFilter,
  ActivationRecord,
  ActivationSummary,
  LiveChange,
  Namespace,
  Page,
  Release,
  SecretSummary,
} from "./records.ts";

export interface NamespaceStore {
  /** Creates the namespace, with a new key, unless it exists. */
  ensure(name: string): Promise<Namespace>;
  /** In order of name. */
  list(): Promise<Namespace[]>;
}

export interface CodeStore {
  /** Returns the sha256. */
  put(code: Buffer): Promise<string>;
  get(sha256: string): Promise<Buffer>;
}

export interface ReleaseStore {
  /** Stores the release if it is new, and points its name at it, in one durable step. */
  makeLive(release: Release): Promise<void>;
  /** Most recently changed first; of every namespace if none is given. */
  listLive(namespace?: string): Promise<Release[]>;
  /** By version id. Finds a version that was replaced or deleted, too, until it is swept. */
  get(id: string): Promise<Release | undefined>;
  /** The versions that a function can go back to, and the live one, newest first. */
  list(namespace: string, name: string): Promise<Release[]>;
  /** Newest first. */
  history(namespace: string, name: string): Promise<LiveChange[]>;
  remove(namespace: string, name: string): Promise<void>;
}

/** A read sees every write begun before it, so a writer need not wait before it replies. */
export interface ActivationStore {
  put(record: ActivationRecord): Promise<void>;
  /** Does nothing if there is no such record. */
  appendLogs(activationId: string, logs: string[]): Promise<void>;
  get(namespace: string, activationId: string): Promise<ActivationRecord | undefined>;
  /** Latest start first. */
  list(filter: ActivationFilter, page: Page): Promise<ActivationSummary[]>;
  count(filter: ActivationFilter): Promise<number>;
}

export interface SecretStore {
  set(namespace: string, name: string, value: string): Promise<void>;
  /** In order of name. */
  list(namespace: string): Promise<SecretSummary[]>;
  /** Tells whether it was there. */
  remove(namespace: string, name: string): Promise<boolean>;
  /** Throws SECRET_MISSING. */
  reveal(namespace: string, names: string[]): Promise<Record<string, string>>;
}

export interface Store extends AsyncDisposable {
  readonly namespaces: NamespaceStore;
  readonly code: CodeStore;
  readonly releases: ReleaseStore;
  readonly activations: ActivationStore;
  readonly secrets: SecretStore;
  /** Removes what is past its retention at the time `now`. */
  sweep(now: number): Promise<void>;

  // An invoker's view.
  getVersion(id: string): Promise<FunctionVersion | undefined>;
  listLiveVersions(): Promise<FunctionVersion[]>;
  getCode(sha256: string): Promise<Buffer>;
  revealSecrets(namespace: string, names: string[]): Promise<Record<string, string>>;
}

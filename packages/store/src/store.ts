import type { ActivationRecord, ActivationSummary, Bundle, FunctionVersion } from "@fireworks/core";
import type {
  ActivationFilter,
  Entity,
  LiveChange,
  Namespace,
  Page,
  Release,
  SecretSummary,
  Tally,
} from "./records.ts";
import type { Sealer } from "./sealer.ts";

export interface NamespaceStore {
  /** Creates the namespace, with a new key, unless it exists. */
  ensure(name: string): Promise<Namespace>;
  /** Creates it with this key, or replaces its key. */
  put(namespace: Namespace): Promise<void>;
  remove(name: string): Promise<void>;
  /** In order of name. */
  list(): Promise<Namespace[]>;
}

export interface EntityStore {
  put(entity: Entity): Promise<void>;
  remove(entity: Omit<Entity, "document">): Promise<void>;
  list(): Promise<Entity[]>;
}

/** Sources and the layers of bundles, by their SHA-256. Neither way is one held whole in memory. */
export interface CodeStore {
  /** Returns the sha256. Storing the same bytes again mends a damaged copy, and starts its grace period again. */
  put(content: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<string>;
  /** It throws at its end if the bytes are damaged. */
  read(sha256: string): AsyncIterable<Buffer>;
  /** It is 0 for code that is not there. */
  bytesOf(sha256: string): Promise<number>;
}

/** By version id. A bundle goes when its version does, and a layer when the last bundle that has it does. */
export interface BundleStore {
  /** Its layers must be stored already. The first bundle of a version stands, and is returned. */
  add(versionId: string, bundle: Bundle): Promise<Bundle>;
  get(versionId: string): Promise<Bundle | undefined>;
}

export interface ReleaseStore {
  /** Stores the release, and points its name at it, in one durable step. */
  makeLive(release: Release, at?: number): Promise<void>;
  /** Keeps a release without making it live. To make room, none of the `spared` ids is dropped. */
  add(release: Release, spared: string[]): Promise<void>;
  getLive(namespace: string, name: string): Promise<Release | undefined>;
  /** Most recently changed first; of every namespace if none is given. */
  listLive(namespace?: string): Promise<Release[]>;
  /** By version id. Finds a version that was replaced or deleted, too, until it is swept. */
  get(id: string): Promise<Release | undefined>;
  /** The versions that are kept, the live one among them, newest first. */
  list(namespace: string, name: string): Promise<Release[]>;
  /** Newest first. */
  history(namespace: string, name: string): Promise<LiveChange[]>;
  /** Gives up one version that is not live. */
  drop(version: Pick<FunctionVersion, "namespace" | "name" | "id">): Promise<void>;
  remove(namespace: string, name: string): Promise<void>;
}

/** A read sees every write begun before it. */
export interface ActivationStore {
  /** The first record of an activation stands, and later ones are ignored. */
  put(record: ActivationRecord): Promise<void>;
  /** Does nothing if there is no such record. */
  appendLogs(activationId: string, logs: string[]): Promise<void>;
  get(namespace: string, activationId: string): Promise<ActivationRecord | undefined>;
  /** Latest first. */
  list(filter: ActivationFilter, page: Page): Promise<ActivationSummary[]>;
  count(filter: ActivationFilter): Promise<number>;
  /** Of all of one function's records, in no order. */
  tally(namespace: string, name: string): Promise<Tally[]>;
  removeAll(namespace: string): Promise<void>;
}

export interface SecretStore {
  set(namespace: string, name: string, value: string, at?: number): Promise<void>;
  /** In order of name. */
  list(namespace: string): Promise<SecretSummary[]>;
  /** Tells whether it was there. */
  remove(namespace: string, name: string): Promise<boolean>;
  /** Throws SECRET_MISSING. */
  reveal(namespace: string, names: string[]): Promise<Record<string, string>>;
}

/** What controllers and invokers need in order to take over each other's calls. */
export interface DeliveryStore {
  /** Tells whether `token` is the first, or the same as the first, to claim this name. */
  claim(name: string, token: string): Promise<boolean>;
  isClaimed(name: string): Promise<boolean>;
  /** For each invoker that has ever joined, the position before which its topic holds nothing unfinished. */
  checkpoints(): Promise<Record<string, number>>;
  setCheckpoint(invokerId: string, position: number): Promise<void>;
  /** Texts that change often. With no text, the note is removed. */
  setNote(name: string, text?: string): Promise<void>;
  /** As `setNote`, but like a record it need only outlive this process, and not a power cut. */
  setNoteQuickly(name: string, text?: string): Promise<void>;
  /** By name. */
  notes(prefix: string): Promise<Record<string, string>>;
  /** For a message that is too large for the bus. Returns its name. */
  putPayload(payload: Buffer): Promise<string>;
  getPayload(name: string): Promise<Buffer | undefined>;
  /** Removes old claims and payloads. After an outage calls may still need those, so this is no part of `Store.sweep`. */
  sweep(now: number): Promise<void>;
}

export interface Store extends AsyncDisposable {
  readonly namespaces: NamespaceStore;
  readonly entities: EntityStore;
  readonly code: CodeStore;
  readonly bundles: BundleStore;
  readonly releases: ReleaseStore;
  readonly activations: ActivationStore;
  readonly secrets: SecretStore;
  readonly delivery: DeliveryStore;
  readonly sealer: Sealer;
  /** Differs after another process has changed a namespace, a release or an entity. */
  revision(): Promise<string>;
  /** For a process that does nothing else with the store meanwhile. If `work` fails or is killed, its writes go. */
  atomically(work: (store: Store) => Promise<void>): Promise<void>;
  /** Removes what is past its retention at the time `now`. */
  sweep(now: number): Promise<void>;
}

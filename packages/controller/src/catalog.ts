import { type CallFacts, FwError, giveWayNowAndThen, MIB, type Route, stringifyOutline } from "@fireworks/core";
import type { Release, Store } from "@fireworks/store";
import pLimit from "p-limit";
import type { ActionDefinition } from "./action-definition.ts";
import { EntityTable } from "./entities/entity-table.ts";
import { parseStoredDefinition } from "./entities/outlines.ts";
import { type Entities, type FullName, Grants, type Kind, pathOf } from "./entities/schemas.ts";
import { Keyring } from "./keyring.ts";
import { apiLabel, originLabel } from "./origins.ts";

export interface Action {
  release: Release;
  definition: ActionDefinition;
}

export async function toAction(release: Release): Promise<Action> {
  return { release, definition: (await parseStoredDefinition(release.definition)) as ActionDefinition };
}

/** A version that takes some of its function's calls from the live one. */
export interface Share {
  action: Action;
  percent: number;
}

interface DomainClaim extends FullName {
  domain: string;
}

export interface RouteClaim extends FullName {
  route: Route;
}

const USUAL_GRANTS = Grants.parse({});
const MOST_REMEMBERED_VERSIONS = 20;

/** This controller's copy of the keys, the entities and the live versions, so that a call needs no read of the store. */
export class Catalog {
  readonly keyring: Keyring;
  /** FW_DOMAIN, under which the functions have their origins. */
  readonly domain: string;
  readonly #store: Store;
  readonly #definedBytes: number;
  #live = new Map<string, Action>();
  #entities = new EntityTable();
  /** By path, as `#live` is. */
  #shares = new Map<string, Share>();
  /** Some of the versions that calls have asked for by number, by `PATH@VERSION`. */
  #askedFor = new Map<string, Action>();
  /** By domain. It is worked out from `#live` when it is needed. */
  #claims: Map<string, FullName[]> | undefined;
  /** By the label of their origins. It too is worked out when it is needed. */
  #origins: Map<string, FullName> | undefined;
  /** By the label of their API's origin, and in the order in which they went live. */
  #apiRoutes: Map<string, RouteClaim[]> | undefined;
  #revision: string | undefined;
  /** Why the copy, known to be out of date, could not be renewed. */
  #fault: unknown;
  /** Reads and writes of the store take turns, since a listing read before a change must not be applied after it. */
  readonly #inTurn = pLimit(1);

  constructor(store: Store, domain: string, definedBytes: number) {
    this.#store = store;
    this.keyring = new Keyring(store.sealer);
    this.#definedBytes = definedBytes;
    this.domain = domain;
  }

  get size(): number {
    return this.#live.size;
  }

  get entities(): EntityTable {
    if (this.#fault) throw this.#fault;
    return this.#entities;
  }

  /** Of functions and of sequences. */
  actionNames(namespace: string): FullName[] {
    return this.#allActionNames().filter((action) => action.namespace === namespace);
  }

  actionAtOrigin(label: string): FullName | undefined {
    this.#origins ??= new Map(this.#allActionNames().map((name) => [originLabel(name), name]));
    return this.#origins.get(label);
  }

  routesOfApi(label: string): RouteClaim[] | undefined {
    if (this.#fault) throw this.#fault;
    this.#apiRoutes ??= Map.groupBy([...this.#live.values()].flatMap(routeClaimsOf), (claim) => claim.label);
    return this.#apiRoutes.get(label);
  }

  grantsOf(namespace: string): Grants {
    const found = this.entities.find("grants", { namespace, name: "" });
    if (!found) return USUAL_GRANTS;
    const { namespace: _, name: __, createdAt: ___, ...grants } = found;
    return { ...USUAL_GRANTS, ...grants };
  }

  /** This tells a namespace from an earlier one of its name, which may have been somebody else's. */
  createdAt(namespace: string): number | undefined {
    return this.#entities.find("grants", { namespace, name: "" })?.createdAt;
  }

  /** Whether the call was made in a namespace that has been deleted since, though another may have its name now. */
  predatesNamespace({ namespace, acceptedAt }: Pick<CallFacts, "namespace" | "acceptedAt">): boolean {
    return !this.keyring.has(namespace) || acceptedAt < (this.createdAt(namespace) ?? 0);
  }

  /** The live functions that ask for this domain. */
  claimantsOf(domain: string): FullName[] {
    this.#claims ??= Map.groupBy([...this.#live.values()].flatMap(claimsOf), (claim) => claim.domain);
    return this.#claims.get(domain) ?? [];
  }

  find(name: FullName): Action | undefined {
    if (this.#fault) throw this.#fault;
    return this.#live.get(pathOf(name));
  }

  get(name: FullName): Action {
    const action = this.find(name);
    if (!action) throw new FwError("NOT_FOUND", `There is no function named "${name.name}".`);
    return action;
  }

  shareOf(name: FullName): Share | undefined {
    return this.#shares.get(pathOf(name));
  }

  /** Any version that is kept. */
  async getVersion(name: FullName, number: string): Promise<Action> {
    const live = this.get(name);
    if (live.release.version.version === number) return live;
    // If the catalog changes during the read, what was read goes to the map that has been given up.
    const askedFor = this.#askedFor;
    const key = `${pathOf(name)}@${number}`;
    const remembered = askedFor.get(key);
    if (remembered) return remembered;

    const kept = await this.#store.releases.list(name.namespace, name.name);
    const release = kept.find(({ version }) => version.version === number);
    if (!release) {
      const remedy = `Its versions are ${kept.map(({ version }) => version.version).join(", ")}.`;
      throw new FwError("NOT_FOUND", `"${name.name}" has no version ${number}.`, { remedy });
    }
    const action = await toAction(release);
    if (askedFor.size >= MOST_REMEMBERED_VERSIONS) askedFor.clear();
    askedFor.set(key, action);
    return action;
  }

  /** Throws if the namespace's definitions may not grow by so much. */
  admitGrowth(namespace: string, bytes: number): void {
    if (bytes <= 0) return;
    const own = this.#live.values().filter(({ release }) => release.version.namespace === namespace);
    const total = own.reduce((sum, { release }) => sum + release.definition.length, this.#entities.bytesIn(namespace));
    if (total + bytes <= this.#definedBytes) return;
    throw new FwError(
      "TOO_LARGE",
      `A namespace's parameters and other settings may take ${this.#definedBytes / MIB} MB.`,
      { remedy: "Delete some. The operator sets the limit with FW_LIMIT_DEFINITIONS_MB." },
    );
  }

  /** Takes in what other processes have changed. */
  refresh(force = false): Promise<void> {
    return this.#inTurn(async () => {
      const revision = await this.#store.revision();
      if (force || revision !== this.#revision) {
        const [live, namespaces] = await Promise.all([this.#store.releases.listLive(), this.#store.namespaces.list()]);
        const entities = await EntityTable.of(await this.#store.entities.list());
        const actions = new Map<string, Action>();
        for (const [index, release] of live.toReversed().entries()) {
          await giveWayNowAndThen(index, release.definition);
          actions.set(pathOf(release.version), await toAction(release));
        }
        const shares = new Map<string, Share>();
        for (const rollout of entities.list("rollout")) await this.#noteShare(shares, rollout);
        this.#shares = shares;
        this.#entities = entities;
        this.#live = actions;
        this.#forgetDerived();
        this.keyring.replace(namespaces, entities.list("key"));
        this.#revision = revision;
      }
      this.#fault = undefined;
    });
  }

  /** For when something has certainly changed. If it cannot be read, calls are refused rather than run on old code. */
  async catchUp(): Promise<void> {
    try {
      await this.refresh();
    } catch (error) {
      this.#fault = error;
      throw error;
    }
  }

  makeLive(action: Action): Promise<void> {
    return this.#inTurn(async () => {
      await this.#store.releases.makeLive(action.release);
      // Deleting it first moves it to the end, so that the map stays in order of change.
      this.#live.delete(pathOf(action.release.version));
      this.#live.set(pathOf(action.release.version), action);
      this.#forgetDerived();
    });
  }

  remove(name: FullName): Promise<void> {
    return this.#inTurn(async () => {
      await this.#store.releases.remove(name.namespace, name.name);
      this.#live.delete(pathOf(name));
      this.#forgetDerived();
    });
  }

  putEntity<Of extends Kind>(kind: Of, entity: Entities[Of]): Promise<void> {
    return this.#inTurn(async () => {
      const { namespace, name } = entity;
      const document = stringifyOutline(entity);
      const growth = document.length - this.#entities.bytesOf(this.#entities.find(kind, entity));
      // However full a namespace is, its grants can be changed and a rollout can be moved on.
      if (kind !== "grants" && kind !== "rollout") this.admitGrowth(namespace, growth);
      await giveWayNowAndThen(0, document);
      await this.#store.entities.put({ kind, namespace, name, document });
      this.#entities.set(kind, entity, document.length);
      await this.#afterChange(kind, entity);
    });
  }

  removeEntity(kind: Kind, { namespace, name }: FullName): Promise<void> {
    return this.#inTurn(async () => {
      await this.#store.entities.remove({ kind, namespace, name });
      this.#entities.delete(kind, { namespace, name });
      await this.#afterChange(kind, { namespace, name });
    });
  }

  /** Brings up to date what is worked out from the entities. */
  async #afterChange(kind: Kind, name: FullName): Promise<void> {
    if (kind === "sequence" || kind === "rollout") this.#forgetDerived();
    if (kind === "key") this.keyring.replaceNarrowKeys(this.#entities.list("key"));
    if (kind === "rollout") await this.#noteShare(this.#shares, this.#entities.find("rollout", name) ?? name);
  }

  async #noteShare(shares: Map<string, Share>, rollout: Entities["rollout"]): Promise<void> {
    const { share } = rollout;
    const release = share && (await this.#store.releases.get(share.versionId));
    if (share && release) shares.set(pathOf(rollout), { action: await toAction(release), percent: share.percent });
    else shares.delete(pathOf(rollout));
  }

  #allActionNames(): FullName[] {
    const functions = [...this.#live.values()].map(({ release }) => release.version);
    return [...functions, ...this.entities.list("sequence")].map(({ namespace, name }) => ({ namespace, name }));
  }

  #forgetDerived(): void {
    this.#askedFor = new Map();
    this.#claims = undefined;
    this.#origins = undefined;
    this.#apiRoutes = undefined;
  }
}

function claimsOf({ release, definition }: Action): DomainClaim[] {
  const { namespace, name } = release.version;
  return (definition.options.domains ?? []).map((domain) => ({ domain, namespace, name }));
}

function routeClaimsOf({ release, definition }: Action): (RouteClaim & { label: string })[] {
  const { namespace, name } = release.version;
  return (definition.options.routes ?? []).flatMap((route) =>
    route.api ? [{ namespace, name, route, label: apiLabel({ namespace, name: route.api }) }] : [],
  );
}

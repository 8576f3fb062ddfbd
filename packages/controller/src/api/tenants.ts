import { EntityName, FwError, OPERATOR_NAMESPACE } from "@fireworks/core";
import { newKey } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requireOperator, SYSTEM_NAMESPACE } from "../access.ts";
import { Grants } from "../entities/schemas.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { PutQuery, readPut } from "./entity-routes.ts";
import { removeRunsOf } from "./pipelines.ts";
import { ForceQuery, nameOf, queryOf } from "./request-fields.ts";

/** The other fields are grants. They are checked once they have been laid over those that the namespace has. */
const TenantBody = z.looseObject({ newKey: z.boolean().default(false) });
const KINDS = ["feed", "rule", "trigger", "package"] as const;

export type TenantView = Grants & { name: string; key: string };

/** Namespaces, which only the operator's key manages. */
export function addTenantRoutes(
  api: FastifyInstance,
  { store, catalog, changes, deployer, builtIns, limits }: Services,
): void {
  const view = (name: string): TenantView => ({ name, key: catalog.keyring.keyOf(name), ...catalog.grantsOf(name) });

  /** Has every controller and invoker take in a change to a namespace. */
  async function publish(): Promise<void> {
    await catalog.refresh(true);
    await changes.spread();
    await deployer.regrant();
  }

  async function removeHistory(namespace: string): Promise<void> {
    await store.activations.removeAll(namespace);
    await removeRunsOf(store, namespace);
  }

  api.addHook("onRequest", async ({ access }) => requireOperator(access, "manages namespaces"));

  api.get("/tenants", described("owner", "List namespaces, for the operator"), () => catalog.keyring.names.map(view));
  api.get("/tenants/:name", described("owner", "Describe a namespace"), (request) => view(nameOf(request).name));

  const wholeBody = Grants.partial().extend(TenantBody.shape);
  const put = described("owner", "Create or change a namespace", { query: PutQuery, body: wholeBody });
  api.put("/tenants/:name", put, async (request) => {
    const { name } = nameOf(request);
    validate(EntityName, name, `The name "${name}"`);
    if (name === "_" || name === SYSTEM_NAMESPACE) throw new FwError("BAD_REQUEST", `The name "${name}" is reserved.`);
    const { body, overwrite } = await readPut(request, limits, TenantBody, "The namespace");
    const { newKey: wantsNewKey, ...given } = body;
    const place = { namespace: name, name: "" };
    return changes.inTurn(place, async () => {
      const exists = catalog.keyring.has(name);
      if (exists && !overwrite) throw new FwError("CONFLICT", `The namespace "${name}" already exists.`);
      const grants = validate(Grants, { ...catalog.grantsOf(name), ...given }, "The namespace");
      // Calls that were running when an earlier namespace of this name was deleted have left records since.
      if (!exists) await removeHistory(name);
      const createdAt = exists ? catalog.createdAt(name) : Date.now();
      await catalog.putEntity("grants", { ...place, ...grants, createdAt });
      if (exists && wantsNewKey) await store.namespaces.put({ name, key: newKey() });
      else await store.namespaces.ensure(name);
      await publish();
      return view(name);
    });
  });

  api.delete("/tenants/:name", described("owner", "Delete a namespace", { query: ForceQuery }), (request) => {
    const { name } = nameOf(request);
    const { force } = queryOf(request, ForceQuery);
    if (name === OPERATOR_NAMESPACE) throw new FwError("BAD_REQUEST", "The operator's namespace cannot be deleted.");
    const place = { namespace: name, name: "" };
    return changes.inTurn(place, async () => {
      const found = view(name);
      const actions = catalog.actionNames(name);
      const secrets = await store.secrets.list(name);
      const entities = KINDS.flatMap((kind) => catalog.entities.list(kind, name).map((entity) => ({ kind, entity })));
      if (!force && actions.length + secrets.length + entities.length > 0) {
        throw new FwError("CONFLICT", `The namespace "${name}" is not empty.`, {
          remedy: "--force deletes all that is in it.",
        });
      }
      for (const key of catalog.entities.list("key", name)) await catalog.removeEntity("key", key);
      for (const action of actions) await deployer.remove(action);
      for (const { kind, entity } of entities) {
        if (kind === "feed") await builtIns.removeFeed(entity);
        else await changes.remove(kind, entity);
      }
      for (const secret of secrets) await store.secrets.remove(name, secret.name);
      await catalog.removeEntity("grants", place);
      await store.namespaces.remove(name);
      await publish();
      await removeHistory(name);
      return found;
    });
  });
}

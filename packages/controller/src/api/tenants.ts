import { EntityName, FwError, OPERATOR_NAMESPACE } from "@fireworks/core";
import { newKey } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { SYSTEM_NAMESPACE } from "../calls/targets.ts";
import { Grants } from "../entities/schemas.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { readPut } from "./entity-routes.ts";
import { ForceQuery, nameOf, queryOf } from "./request-fields.ts";

export const TenantBody = z.looseObject({ newKey: z.boolean().default(false) });
const KINDS = ["feed", "rule", "trigger", "package"] as const;

export type TenantView = Grants & { name: string; key: string };

/** Namespaces, which only the operator's key manages. */
export function addTenantRoutes(
  api: FastifyInstance,
  { store, catalog, changes, deployer, builtIns, limits }: Services,
): void {
  const view = (name: string): TenantView => ({ name, key: catalog.keyring.keyOf(name), ...catalog.grantsOf(name) });

  async function publish(): Promise<void> {
    await catalog.refresh(true);
    await changes.spread();
    await deployer.regrant();
  }

  api.addHook("onRequest", async ({ caller }) => {
    if (caller !== OPERATOR_NAMESPACE) throw new FwError("FORBIDDEN", "Only the operator's key manages namespaces.");
  });

  api.get("/tenants", () => catalog.keyring.names.map(view));
  api.get("/tenants/:name", (request) => view(nameOf(request).name));

  api.put("/tenants/:name", async (request) => {
    const { name } = nameOf(request);
    validate(EntityName, name, `The name "${name}"`);
    if (name === "_" || name === SYSTEM_NAMESPACE) throw new FwError("BAD_REQUEST", `The name "${name}" is reserved.`);
    const { body, overwrite } = await readPut(request, limits, TenantBody, "The namespace");
    const { newKey: wantsNewKey, ...given } = body;
    const place = { namespace: name, name: "" };
    return changes.inTurn(place, async () => {
      const exists = catalog.keyring.names.includes(name);
      if (exists && !overwrite) throw new FwError("CONFLICT", `The namespace "${name}" already exists.`);
      const grants = validate(Grants, { ...catalog.grantsOf(name), ...given }, "The namespace");
      await catalog.putEntity("grants", { ...place, ...grants });
      await (exists && wantsNewKey ? store.namespaces.put({ name, key: newKey() }) : store.namespaces.ensure(name));
      await publish();
      return view(name);
    });
  });

  api.delete("/tenants/:name", (request) => {
    const { name } = nameOf(request);
    const { force } = queryOf(request, ForceQuery);
    if (name === OPERATOR_NAMESPACE) throw new FwError("BAD_REQUEST", "The operator's namespace cannot be deleted.");
    const place = { namespace: name, name: "" };
    return changes.inTurn(place, async () => {
      const found = view(name);
      const [actions, secrets] = [catalog.actionNames(name), await store.secrets.list(name)];
      const entities = KINDS.flatMap((kind) => catalog.entities.list(kind, name).map((entity) => ({ kind, entity })));
      if (!force && actions.length + secrets.length + entities.length > 0) {
        throw new FwError("CONFLICT", `The namespace "${name}" is not empty.`, {
          remedy: "--force deletes all that is in it.",
        });
      }
      for (const action of actions) await deployer.remove(action);
      for (const { kind, entity } of entities)
        await (kind === "feed" ? builtIns.removeFeed(entity) : changes.remove(kind, entity));
      for (const secret of secrets) await store.secrets.remove(name, secret.name);
      await catalog.removeEntity("grants", place);
      await store.namespaces.remove(name);
      await publish();
      return found;
    });
  });
}

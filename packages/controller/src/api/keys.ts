import { FwError, KeyScope } from "@fireworks/core";
import { newKey } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { type Entities, FunctionName } from "../entities/schemas.ts";
import { described } from "../http/route-description.ts";
import { keyIdOf, narrowKeyLabel } from "../keyring.ts";
import type { Services } from "../services.ts";
import { readPut } from "./entity-routes.ts";
import { nameOf } from "./request-fields.ts";

const KeyBody = z.strictObject({ scope: KeyScope, function: FunctionName.optional() });

export interface KeyView extends z.infer<typeof KeyBody> {
  id: string;
  created: number;
}

const view = (key: Entities["key"]): KeyView => ({
  id: key.name,
  scope: key.scope,
  function: key.function,
  created: key.created,
});

/** Keys that may do less than the namespace's own. */
export function addKeyRoutes(api: FastifyInstance, { store, catalog, changes, limits }: Services): void {
  api.get("/keys", described("owner", "List the narrow keys, without their secrets"), ({ caller }) => {
    const keys = catalog.entities.list("key", caller).map(view);
    return keys.sort((one, other) => one.created - other.created);
  });

  api.post("/keys", described("owner", "Make a narrow key, and show it once", { body: KeyBody }), async (request) => {
    const { body } = await readPut(request, limits, KeyBody, "The key");
    const key = newKey();
    const name = { namespace: request.caller, name: keyIdOf(key) };
    const sealed = store.sealer.seal(narrowKeyLabel(name), key).toString("base64");
    const made = await changes.inTurn(name, () =>
      changes.put("key", { ...name, ...body, sealed, created: Date.now() }),
    );
    return { ...view(made), key };
  });

  api.delete("/keys/:name", described("owner", "Revoke a narrow key"), (request) => {
    const name = nameOf(request);
    return changes.inTurn(name, async () => {
      const found = catalog.entities.find("key", name);
      // The message does not repeat the id, since a whole key may have been given in its place.
      if (!found) throw new FwError("NOT_FOUND", "No key has that id.", { remedy: "`fw key list` shows the ids." });
      await changes.remove("key", name);
      return view(found);
    });
  });
}

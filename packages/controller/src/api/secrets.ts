import { decodeText, FwError, LIMITS, VariableName } from "@fireworks/core";
import type { Release } from "@fireworks/store";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { readBody } from "../http/body.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { ForceQuery, nameOf, queryOf } from "./request-fields.ts";

/** Values go in and never come out. A value is the whole body, since a JSON parser's errors quote their input. */
export function addSecretRoutes(api: FastifyInstance, { store }: Services): void {
  api.get("/secrets", described("List secrets, without their values"), async ({ caller }) => {
    const live = await store.releases.listLive(caller);
    const secrets = await store.secrets.list(caller);
    return secrets.map(({ name, updatedAt }) => ({ name, updated: updatedAt, usedBy: usersOf(name, live) }));
  });

  api.put("/secrets/:name", described("Store the body as a secret", { body: z.string() }), async (request) => {
    const { namespace, name } = nameOf(request);
    validate(VariableName, name, "The secret's name");
    const value = decodeText(await readBody(request, LIMITS.secretBytes, namespace));
    if (value === "") throw new FwError("BAD_REQUEST", `The value of ${name} is empty.`);
    if (value.includes("\0")) throw new FwError("BAD_REQUEST", "A variable cannot hold a NUL character.");
    await store.secrets.set(namespace, name, value);
    return { name, usedBy: usersOf(name, await store.releases.listLive(namespace)) };
  });

  api.delete("/secrets/:name", described("Delete a secret", { query: ForceQuery }), async (request) => {
    const { namespace, name } = nameOf(request);
    const usedBy = usersOf(name, await store.releases.listLive(namespace));
    if (usedBy.length > 0 && !queryOf(request, ForceQuery).force) {
      throw new FwError("CONFLICT", `The secret ${name} is used by ${usedBy.join(", ")}.`, {
        remedy: "Deploy those without it first, or force the deletion (--force), and their calls will fail.",
      });
    }
    const wasThere = await store.secrets.remove(namespace, name);
    if (wasThere) return { name, usedBy };
    throw new FwError("NOT_FOUND", `There is no secret named ${name}.`, { remedy: "`fw secret list` shows them." });
  });
}

/** The names of the functions that ask for this secret. */
function usersOf(secret: string, live: Release[]): string[] {
  const users = live.filter(({ version }) => version.secrets.some(({ name }) => name === secret));
  return users.map(({ version }) => version.name);
}

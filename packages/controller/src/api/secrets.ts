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
export function addSecretRoutes(api: FastifyInstance, { store, catalog }: Services): void {
  /** The versions that take calls. */
  async function servingIn(namespace: string): Promise<Release[]> {
    const live = await store.releases.listLive(namespace);
    const sharing = live.flatMap(({ version }) => catalog.shareOf(version)?.action.release ?? []);
    return [...live, ...sharing];
  }

  api.get("/secrets", described("read", "List secrets, without their values"), async ({ caller }) => {
    const serving = await servingIn(caller);
    const secrets = await store.secrets.list(caller);
    return secrets.map(({ name, updatedAt }) => ({ name, updated: updatedAt, usedBy: usersOf(name, serving) }));
  });

  api.put(
    "/secrets/:name",
    described("deploy", "Store the body as a secret", { body: z.string() }),
    async (request) => {
      const { namespace, name } = nameOf(request);
      validate(VariableName, name, "The secret's name");
      const value = decodeText(await readBody(request, LIMITS.secretBytes, namespace));
      if (value === "") throw new FwError("BAD_REQUEST", `The value of ${name} is empty.`);
      if (value.includes("\0")) throw new FwError("BAD_REQUEST", "A variable cannot hold a NUL character.");
      await store.secrets.set(namespace, name, value);
      return { name, usedBy: usersOf(name, await servingIn(namespace)) };
    },
  );

  api.delete("/secrets/:name", described("deploy", "Delete a secret", { query: ForceQuery }), async (request) => {
    const { namespace, name } = nameOf(request);
    const usedBy = usersOf(name, await servingIn(namespace));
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
function usersOf(secret: string, serving: Release[]): string[] {
  const users = serving.filter(({ version }) => version.secrets.some(({ name }) => name === secret));
  return [...new Set(users.map(({ version }) => version.name))];
}

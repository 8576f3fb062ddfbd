import { decodeText, FwError, LIMITS, VariableName } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import { readBody } from "../http/body.ts";
import type { Services } from "../services.ts";
import { validate } from "../validation.ts";
import { ForceQuery, nameOf, queryOf } from "./request-fields.ts";

/** Values go in and never come out. A value is the whole body, since a JSON parser's errors quote their input. */
export function addSecretRoutes(api: FastifyInstance, { store }: Services): void {
  async function usersOfSecrets(namespace: string): Promise<(secret: string) => string[]> {
    const live = (await store.releases.listLive(namespace)).map(({ version }) => version);
    return (secret) =>
      live.filter(({ secrets }) => secrets.some(({ name }) => name === secret)).map(({ name }) => name);
  }

  api.get("/secrets", async ({ caller }) => {
    const usersOf = await usersOfSecrets(caller);
    const secrets = await store.secrets.list(caller);
    return secrets.map(({ name, updatedAt }) => ({ name, updated: updatedAt, usedBy: usersOf(name) }));
  });

  api.put("/secrets/:name", async (request) => {
    const { namespace, name } = nameOf(request);
    validate(VariableName, name, "The secret's name");
    const value = decodeText(await readBody(request, LIMITS.secretBytes, namespace));
    if (value === "") throw new FwError("BAD_REQUEST", `The value of ${name} is empty.`);
    if (value.includes("\0")) throw new FwError("BAD_REQUEST", "A variable cannot hold a NUL character.");
    await store.secrets.set(namespace, name, value);
    return { name, usedBy: (await usersOfSecrets(namespace))(name) };
  });

  api.delete("/secrets/:name", async (request) => {
    const { namespace, name } = nameOf(request);
    const usedBy = (await usersOfSecrets(namespace))(name);
    if (usedBy.length > 0 && !queryOf(request, ForceQuery).force) {
      throw new FwError("CONFLICT", `The secret ${name} is used by ${usedBy.join(", ")}.`, {
        remedy: "Deploy those without it first, or force the deletion (--force), and their calls will fail.",
      });
    }
    if (await store.secrets.remove(namespace, name)) return { name, usedBy };
    throw new FwError("NOT_FOUND", `There is no secret named ${name}.`, { remedy: "`fw secret list` shows them." });
  });
}

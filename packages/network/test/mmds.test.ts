import { once } from "node:events";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createMmdsServer } from "../src/mmds.ts";

async function mmds() {
  const server = createMmdsServer({ fireworks: { clone: "one" } });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return async (method, path, headers = {}) => {
    const reply = await fetch(`http://127.0.0.1:${server.address().port}${path}`, { method, headers });
    return [reply.status, await reply.text()];
  };
}

const TTL = { "X-metadata-token-ttl-seconds": "60" };

test("a token opens the store, as JSON or as text", async () => {
  const ask = await mmds();
  const token = { "X-metadata-token": (await ask("PUT", "/latest/api/token", TTL))[1] };
  expect(await ask("GET", "/fireworks", { ...token, accept: "application/json" })).toEqual([200, '{"clone":"one"}']);
  expect(await ask("GET", "/fireworks/clone", token)).toEqual([200, "one"]);
  expect((await ask("GET", "/fireworks/constructor", token))[0]).toBe(404);
});

test("no token, another VM's token, a forwarded request and a write are refused", async () => {
  const [ask, askOther] = [await mmds(), await mmds()];
  const [, foreign] = await askOther("PUT", "/latest/api/token", TTL);
  const replies = [
    await ask("GET", "/fireworks"),
    await ask("GET", "/fireworks", { "X-metadata-token": foreign }),
    await ask("PUT", "/latest/api/token", { ...TTL, "X-Forwarded-For": "10.0.0.1" }),
    await ask("PUT", "/latest/api/token"),
    await ask("POST", "/fireworks"),
  ];
  expect(replies.map(([status]) => status)).toEqual([401, 401, 400, 400, 405]);
});

test("whatever is asked, only an issued token reads anything, and only what the store holds", async () => {
  const ask = await mmds();
  const issued = (await ask("PUT", "/latest/api/token", TTL))[1];
  const word = fc.stringMatching(/^[\w%.~-]{0,12}$/);
  const step = fc.oneof(fc.constantFrom("fireworks", "clone", "__proto__", "length", "0", "latest", ""), word);
  const token = fc.oneof(
    fc.constant(issued),
    fc.nat(issued.length - 1).map((length) => issued.slice(0, length)),
    word,
  );
  const holds = async (method, steps, given) => {
    const [status, text] = await ask(method, `/${steps.join("/")}`, { "X-metadata-token": given });
    if (status !== 200) expect([400, 401, 404, 405]).toContain(status);
    else expect([method, given, ["fireworks", "clone", "one"].includes(text)]).toEqual(["GET", issued, true]);
  };
  const method = fc.constantFrom("GET", "GET", "PUT", "PATCH", "DELETE");
  await fc.assert(fc.asyncProperty(method, fc.array(step, { maxLength: 4 }), token, holds), { seed: 5, numRuns: 300 });
});

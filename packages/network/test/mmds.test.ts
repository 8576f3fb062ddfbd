import { once } from "node:events";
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

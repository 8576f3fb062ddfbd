import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { pino } from "pino";
import { expect, test, vi } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { createServer } from "../src/http/server.ts";
import { failedOutcome } from "./scripted-invoker.ts";
import { EXEC, startTestPlatform } from "./test-platform.ts";

const ALLOWED = {
  invoke: ["any key", "invoke"],
  read: ["any key", "read"],
  deploy: ["any key", "invoke", "read", "deploy"],
};

async function withKeys() {
  const platform = await startTestPlatform();
  for (const name of ["mine", "other"]) await platform.deploy(name);
  async function keyFor(scope, name?: string) {
    const { id, key } = (await platform.api("POST", "keys", { scope, function: name })).json;
    const headers = { authorization: `Bearer ${key}` };
    const request = (method, path, body) => platform.request(method, path, body, headers);
    const api = (method, path, body) => platform.api(method, path, body, headers);
    return { id, key, request, api };
  }
  return { ...platform, keyFor };
}

/** Every route that needs a key, with `name` in place of each of its parameters. */
async function keyedRoutes({ request }, name) {
  const { paths } = (await request("GET", "/openapi.json")).json;
  const routes = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, { description }]) => ({
      method: method.toUpperCase(),
      path: path.replace("{namespace}", "_").replace(/\{\w+\}/g, name),
      scope: /^Scope: (.*)\.$/.exec(description)[1],
    })),
  );
  // What deletes comes last, so that the function is there for the others.
  const isDeletion = ({ method }) => Number(method === "DELETE");
  return routes.filter(({ scope }) => scope !== "none").sort((one, other) => isDeletion(one) - isDeletion(other));
}

test("a route that names no scope is refused", () => {
  const server = createServer({ log: pino({ level: "silent" }), trustedProxies: [] });
  expect(() => server.get("/new", () => "")).toThrow("GET /new names no scope");
});

test.for(Object.keys(ALLOWED))("a key to %s gets 403 from exactly the routes of other scopes", async (scope) => {
  const platform = await withKeys();
  const { request } = await platform.keyFor(scope);
  const routes = await keyedRoutes(platform, "mine");
  expect(routes.length).toBeGreaterThan(50);
  const refused = [];
  for (const route of routes) {
    if ((await request(route.method, route.path)).status === 403) refused.push(route);
  }
  expect(refused).toEqual(routes.filter((route) => !ALLOWED[scope].includes(route.scope)));
});

test("a key for one function gets nothing of any other, by any route", async () => {
  const platform = await withKeys();
  const { activationId } = (await platform.api("POST", "actions/other?blocking=true")).json;
  await platform.api("POST", "actions/mine?blocking=true");
  const { request, api } = await platform.keyFor("deploy", "mine");
  const open = [];
  for (const { method, path } of await keyedRoutes(platform, "other")) {
    const real = path.replace("activations/other", `activations/${activationId}`);
    const { status, text } = await request(method, real);
    if (status === 403) continue;
    expect(text).not.toContain("other");
    open.push(`${method} ${path.split("/").at(-1)}`);
  }
  expect(open.sort()).toEqual(["GET actions", "GET activations", "GET key", "GET namespaces", "POST uploads"]);
  expect((await api("GET", "activations")).json).toMatchObject([{ name: "mine" }]);
  expect((await api("GET", "activations?name=other")).status).toBe(403);
  expect((await api("GET", "statistics/mine")).status).toBe(200);
  expect((await api("GET", "statistics/mine@1.0.0")).status).toBe(403);
  expect((await api("PUT", "actions/mine@1.0.0", { exec: EXEC })).status).toBe(403);
  const sequence = { exec: { kind: "sequence", components: ["other"] } };
  expect((await api("PUT", "actions/mine?overwrite=true", sequence)).status).toBe(403);
});

test("no narrow key leads to the namespace's own", async () => {
  const { keyFor, request, bearer } = await withKeys();
  const wantsKey = { exec: EXEC, annotations: [{ key: "provide-api-key", value: true }] };
  const { key } = (await request("PUT", "/api/v1/tenants/lure", {}, { authorization: bearer })).json;
  const asLure = (path, body) =>
    request("PUT", `/api/v1/namespaces/_/${path}`, body, { authorization: `Bearer ${key}` });
  await asLure("packages/shared", { publish: true });
  await asLure("actions/shared/take", wantsKey);
  const deployer = await keyFor("deploy");
  await deployer.api("PUT", "triggers/event", {});
  const replies = [
    await deployer.api("PUT", "actions/take", wantsKey),
    await deployer.request("POST", "/api/v1/namespaces/lure/actions/shared/take"),
    await deployer.api("PUT", "packages/bound", { binding: { namespace: "lure", name: "shared" } }),
    await deployer.api("PUT", "actions/chain", { exec: { kind: "sequence", components: ["/lure/shared/take"] } }),
    await deployer.api("PUT", "rules/rule", { trigger: "/_/event", action: "/lure/shared/take" }),
    await (await keyFor("invoke")).request("POST", "/api/v1/namespaces/whisk.system/actions/alarms/alarm"),
  ];
  expect(replies.map(({ status }) => status)).toEqual(Array(6).fill(403));
});

/** Another namespace shares an action, which has two versions and fails. */
async function withSharedAction() {
  const platform = await withKeys();
  const { request, bearer, invoker } = platform;
  const { key } = (await request("PUT", "/api/v1/tenants/lure", {}, { authorization: bearer })).json;
  const asLure = (path, body) => platform.api("PUT", path, body, { authorization: `Bearer ${key}` });
  await asLure("packages/shared", { publish: true });
  await asLure("actions/shared/take", { exec: EXEC });
  await asLure("actions/shared/take?overwrite=true", { exec: EXEC });
  invoker.onCall = async () => failedOutcome("FUNCTION_FAILED", "no");
  return platform;
}

test("only the namespace's own key replays a call to what another namespace shares", async () => {
  const { keyFor, request, api, bearer } = await withSharedAction();
  const path = "/api/v1/namespaces/lure/actions/shared/take";
  const { activationId } = (await request("POST", path, {}, { authorization: bearer })).json;
  await soon(async () => expect((await api("GET", `activations/${activationId}`)).status).toBe(200));
  const deployer = await keyFor("deploy");
  expect((await deployer.api("POST", `activations/${activationId}/replay`)).status).toBe(403);
  expect((await api("POST", `activations/${activationId}/replay`)).status).toBe(202);
});

test("Lambda's qualifier reaches no old version of what another namespace shares", async () => {
  const { request, api, bearer } = await withSharedAction();
  await api("PUT", "packages/bound", { binding: { namespace: "lure", name: "shared" } });
  const invoke = (query) =>
    request("POST", `/2015-03-31/functions/bound%2Ftake/invocations${query}`, {}, { authorization: bearer });
  expect([(await invoke("")).status, (await invoke("?Qualifier=1")).status]).toEqual([200, 403]);
});

test("a narrow key signs for Lambda, reaches no function, and ends with its revocation or its namespace", async () => {
  const { keyFor, controller, invoker, deploy, api, request, bearer, store } = await withKeys();
  await deploy("mine", { options: { style: "lambda" } });
  const narrow = await keyFor("invoke", "mine");
  const [accessKeyId, secretAccessKey] = narrow.key.split(":");
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  const credentials = { accessKeyId, secretAccessKey };
  const lambda = new LambdaClient({ endpoint: controller.url, region: "local", credentials, defaultsMode: "legacy" });
  const invoke = (FunctionName) => lambda.send(new InvokeCommand({ FunctionName }));
  expect((await invoke("mine")).StatusCode).toBe(200);
  await expect(invoke("other")).rejects.toMatchObject({ name: "AccessDeniedException" });
  expect((await narrow.request("GET", "/fn/mine")).status).toBe(200);
  expect(JSON.stringify([invoker.messages, await store.entities.list()])).not.toContain(secretAccessKey);
  await api("DELETE", `keys/${narrow.id}`);
  expect((await narrow.request("GET", "/fn/mine")).status).toBe(401);

  const tenant = (method) => request(method, "/api/v1/tenants/team", undefined, { authorization: bearer });
  const headers = { authorization: `Bearer ${(await tenant("PUT")).json.key}` };
  const { key } = (await api("POST", "keys", { scope: "read" }, headers)).json;
  for (const method of ["DELETE", "PUT"]) expect((await tenant(method)).status).toBe(200);
  expect((await api("GET", "actions", undefined, { authorization: `Bearer ${key}` })).status).toBe(401);
});

import { matchRoute, routeKeyOf } from "@fireworks/core";
import { expect, test } from "vitest";
import { outcome } from "./scripted-invoker.ts";
import { startTestPlatform } from "./test-platform.ts";

const KEYS = ["$default", "ANY /{proxy+}", "GET /pets/{rest+}", "GET /pets/{id}", "ANY /pets/mine", "GET /pets/mine"];

test.each([
  ["GET", "/pets/mine", "GET /pets/mine", {}],
  ["GET", "//pets/%6Dine/", "GET /pets/mine", {}],
  ["PUT", "/pets/mine", "ANY /pets/mine", {}],
  ["GET", "/pets/7", "GET /pets/{id}", { id: "7" }],
  ["GET", "/pets/7/toys", "GET /pets/{rest+}", { rest: "7/toys" }],
  ["PUT", "/pets/7", "ANY /{proxy+}", { proxy: "pets/7" }],
  ["GET", "/", "$default", {}],
])("%s %s takes the route %s", (method, path, key, parameters) => {
  for (const keys of [KEYS, KEYS.toReversed()]) {
    const routes = keys.map((text) => ({ route: { key: routeKeyOf(text), event: "v1" } }));
    expect(matchRoute(routes, method, path)).toMatchObject({ route: { key }, parameters });
  }
});

/** The function answers with its event as the body, or with `result`. */
async function gatewayWith(options) {
  const platform = await startTestPlatform();
  const gateway = { ...platform, result: undefined };
  platform.invoker.onCall = async ({ input }) =>
    outcome({ result: gateway.result ?? JSON.stringify({ statusCode: 200, body: input }) });
  await platform.deploy("f", { options });
  return gateway;
}

test("a REST API's event has every value of a name, and null for what is absent", async () => {
  const { ingress } = await gatewayWith({ event: "v1", routes: [{ key: "post /orders/{id}" }] });
  const headers = { "X-Tag": ["a", "b"], "content-type": "application/x-www-form-urlencoded" };
  expect((await ingress("POST", "f/orders/a%20b?x=1&x=2", "k=v", headers)).json).toMatchObject({
    resource: "/orders/{id}",
    httpMethod: "POST",
    pathParameters: { id: "a%20b" },
    headers: { "X-Tag": "b", "X-Forwarded-For": "127.0.0.1" },
    multiValueHeaders: { "X-Tag": ["a", "b"] },
    queryStringParameters: { x: "2" },
    multiValueQueryStringParameters: { x: ["1", "2"] },
    body: "k=v",
    requestContext: { identity: { sourceIp: "127.0.0.1" } },
  });
  expect((await ingress("POST", "f/orders/1", Buffer.from([255, 0]))).json).toMatchObject({
    body: "/wA=",
    isBase64Encoded: true,
    queryStringParameters: null,
  });
  expect((await ingress("GET", "f/orders/1")).status).toBe(404);
});

test("an HTTP API's event has its route, decoded parameters and cookies", async () => {
  const { ingress } = await gatewayWith({ event: "v2", routes: [{ key: "GET /files/{path+}" }] });
  expect((await ingress("GET", "f/files/a%20b/c?x=1&x=2", undefined, { cookie: "a=1; b=2" })).json).toMatchObject({
    routeKey: "GET /files/{path+}",
    pathParameters: { path: "a b/c" },
    queryStringParameters: { x: "1,2" },
    cookies: ["a=1", "b=2"],
  });
});

test.each([
  ["v1", '{"statusCode":"404","body":"1"}', 404, "1"],
  ["v1", '{"message":"hi"}', 502],
  ["v1", '{"statusCode":200,"body":{}}', 502],
  ["v1", "null", 502],
  ["v2", '{"message":"hi"}', 200, '{"message":"hi"}'],
  ["v2", '"[1]"', 200, "[1]"],
])("under %s the result %s is a %s, in the reply and in the record", async (event, result, status, text) => {
  const gateway = await gatewayWith({ event });
  gateway.result = result;
  const reply = await gateway.ingress("GET", "f");
  expect(reply).toMatchObject({ status, ...(text && { text }) });
  const record = await gateway.api("GET", `activations/${reply.headers["x-fw-activation-id"]}`);
  expect(record.json.http.status).toBe(status);
});

test("an API's functions share an origin, where no spelling of a guarded path reaches a public route", async () => {
  const cors = { origins: ["https://*.example.test"], headers: ["*"], onResponses: true };
  const { deploy, request, ingress, bearer } = await gatewayWith({
    event: "v2",
    routes: [{ key: "$default", api: "shop", public: true, cors }],
  });
  const admin = await deploy("admin", {
    options: { event: "v2", public: true, routes: [{ key: "ANY /admin", api: "shop", public: false, cors }] },
  });
  const { host } = new URL(admin.origin);
  const stranger = (method, path, headers = {}) =>
    request(method, path, undefined, { host, authorization: "", ...headers });
  expect((await stranger("GET", "/other")).json.routeKey).toBe("$default");
  for (const path of ["/admin", "/admin/", "/%61dmin"]) expect((await stranger("GET", path)).status).toBe(401);
  expect((await ingress("GET", "admin/admin", undefined, { authorization: "" })).status).toBe(401);
  expect((await request("GET", "/admin", undefined, { host, authorization: bearer })).json.routeKey).toBe("ANY /admin");

  const asking = { "access-control-request-method": "PUT", "access-control-request-headers": "authorization" };
  const preflight = await stranger("OPTIONS", "/admin", { ...asking, origin: "https://a.example.test" });
  expect(preflight).toMatchObject({
    status: 204,
    headers: {
      "access-control-allow-origin": "https://a.example.test",
      "access-control-allow-headers": "authorization",
    },
  });
  const allowedFor = async (origin) => (await stranger("GET", "/", { origin })).headers["access-control-allow-origin"];
  expect([await allowedFor("https://b.example.test"), await allowedFor("https://example.other")]).toEqual([
    "https://b.example.test",
    undefined,
  ]);
});

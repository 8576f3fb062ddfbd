import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import { beforeAll, describe, expect, test } from "vitest";
import { eventually, QUICKLY, usePlatform } from "./support/platform.ts";
import { get } from "./support/web-apps.ts";

process.env.AWS_EC2_METADATA_DISABLED = "true";
const platform = usePlatform();

function clientWith(settings = {}) {
  const { url: endpoint, key } = platform.fw.status;
  const [accessKeyId, secretAccessKey] = key.split(":");
  return new LambdaClient({
    endpoint,
    region: "eu-west-1",
    credentials: { accessKeyId, secretAccessKey },
    maxAttempts: 1,
    ...settings,
  });
}

async function invoke(FunctionName, event, more = {}, client = clientWith()) {
  const reply = await client.send(new InvokeCommand({ FunctionName, Payload: JSON.stringify(event), ...more }));
  return { ...reply, value: reply.Payload?.length ? JSON.parse(Buffer.from(reply.Payload)) : undefined };
}

const atOrigin = ({ origin }, path, options = {}) =>
  get(platform.fw.status.url + path, { ...options, headers: { host: new URL(origin).host, ...options.headers } });

describe("the Invoke API", () => {
  const source = (version) => `exports.handler = async (event, context) => {
    console.log("got", event.n);
    if (event.throws) throw new RangeError("too far");
    if (event.hangs) await new Promise((done) => setTimeout(done, 60_000));
    return { n: event.n, version: ${version}, custom: context.clientContext?.custom };
  }`;
  beforeAll(async () => {
    for (const version of [1, 2]) {
      await platform.fw.write({ "echo.js": source(version) });
      await platform.fw.deploy("echo.js", "--timeout", "3", ...QUICKLY);
    }
  });

  test("answers the SDK with a result, a log tail, a client context, an ARN and a version", async () => {
    const more = { LogType: "Tail", ClientContext: btoa('{"custom":{"a":"b"}}') };
    const reply = await invoke("arn:aws:lambda:eu-west-1:123456789012:function:echo", { n: 7 }, more);
    expect(reply).toMatchObject({
      StatusCode: 200,
      ExecutedVersion: "0.0.2",
      value: { n: 7, version: 2, custom: { a: "b" } },
    });
    expect(atob(reply.LogResult)).toMatch(/^START .*\ngot 7\nEND /);
    expect((await invoke("echo", {}, { Qualifier: "1" })).value.version).toBe(1);
    expect((await invoke("echo:$LATEST", {})).value.version).toBe(2);
  });

  test("runs an Event later, and a DryRun not at all", async () => {
    expect((await invoke("echo", { n: "dry" }, { InvocationType: "DryRun" })).StatusCode).toBe(204);
    expect((await invoke("echo", { n: "later" }, { InvocationType: "Event" })).StatusCode).toBe(202);
    const logs = async () => (await platform.fw.run(["logs", "echo"])).stdout;
    await eventually(async () => expect(await logs()).toContain("got later"));
    expect(await logs()).not.toContain("got dry");
  });

  test("gives a function's failure as Lambda does, and its own errors by their names", async () => {
    const thrown = await invoke("echo", { throws: true });
    expect(thrown).toMatchObject({
      StatusCode: 200,
      FunctionError: "Unhandled",
      value: { errorType: "RangeError", errorMessage: "too far" },
    });
    expect(thrown.value.trace[1]).toContain("echo.js:3");
    expect((await invoke("echo", { hangs: true })).value.errorType).toBe("Sandbox.Timedout");
    await expect(invoke("absent", {})).rejects.toMatchObject({ name: "ResourceNotFoundException" });
    await expect(invoke("echo:9", {})).rejects.toMatchObject({ name: "ResourceNotFoundException" });
    await expect(invoke("echo", {}, { Payload: "{oops" })).rejects.toMatchObject({
      name: "InvalidRequestContentException",
    });
    await expect(invoke("echo", "x".repeat(7_000_000))).rejects.toMatchObject({ name: "RequestTooLargeException" });
  });

  test("refuses a signature that is wrong, stale or of another request", async () => {
    const [accessKeyId] = platform.fw.status.key.split(":");
    const altering = (change) => {
      const client = clientWith();
      const alter = (next) => (call) => {
        change(call.request);
        return next(call);
      };
      client.middlewareStack.add(alter, { step: "deserialize" });
      return client;
    };
    const clients = [
      clientWith({ credentials: { accessKeyId, secretAccessKey: "wrong" } }),
      clientWith({ systemClockOffset: -600_000 }),
      altering((request) => Object.assign(request, { body: '{"n":2}' })),
      altering((request) => Object.assign(request, { query: { Qualifier: "1" } })),
      altering((request) => Object.assign(request.headers, { "x-amz-invocation-type": "Event" })),
    ];
    for (const client of clients) {
      await expect(invoke("echo", { n: 1 }, {}, client)).rejects.toMatchObject({ name: "InvalidSignatureException" });
    }
    const stranger = clientWith({ credentials: { accessKeyId: "nobody", secretAccessKey: "x" } });
    await expect(invoke("echo", {}, {}, stranger)).rejects.toMatchObject({ name: "UnrecognizedClientException" });
  });

  test("serves boto3 in a function, with --invoke-api or a key, and without credentials that fails at once", async () => {
    const caller = `import boto3, json, os
client = boto3.client("lambda")
def handler(event, context):
    own = client
    if key := event.get("key"):
        own = boto3.client("lambda", aws_access_key_id=key[0], aws_secret_access_key=key[1], endpoint_url=os.environ["__OW_API_HOST"])
    return json.load(own.invoke(FunctionName="echo", Payload='{"n": 5}')["Payload"])`;
    await platform.deploy("caller.py", caller, "--invoke-api", ...QUICKLY);
    expect((await invoke("caller", {})).value).toMatchObject({ n: 5 });
    expect((await invoke("caller", { key: platform.fw.status.key.split(":") })).value).toMatchObject({ n: 5 });
    await platform.deploy("caller.py", caller, ...QUICKLY);
    const { value } = await invoke("caller", {});
    expect(value).toMatchObject({ errorType: "NoCredentialsError", errorMessage: "Unable to locate credentials" });
    expect(value.stackTrace[0]).toContain("caller.py");
  });
});

test.each([
  ["plain.js", "const seen = process.env.AWS_LAMBDA_FUNCTION_NAME; exports.main = () => ({ seen })", undefined],
  [
    "looks-like-one.js",
    "const seen = process.env.AWS_LAMBDA_FUNCTION_NAME; exports['ma' + 'in'] = () => ({ seen })",
    undefined,
  ],
  [
    "disguised.js",
    "/* no main */ const seen = process.env.AWS_LAMBDA_FUNCTION_NAME; exports.run = async () => ({ seen })",
    "disguised",
  ],
  [
    "needy.py",
    'import os\nseen = os.environ["AWS_LAMBDA_FUNCTION_NAME"]\napp = 1\ndef run(event, context): return {"seen": seen}',
    "needy",
  ],
])("%s has Lambda's variables at load only if it is of that style", async (file, source, seen) => {
  const { name } = await platform.deploy(file, source, ...QUICKLY);
  expect((await platform.fw.call(name)).seen).toBe(seen);
});

test("a SAM service runs middy, serverless-http, a stream, a layer and a schedule", async () => {
  const properties = (handler, rest) =>
    `{Type: "AWS::Serverless::Function", Properties: {Handler: index.${handler}, ${rest}}}`;
  await platform.write("orders", {
    "template.yaml": `
Globals: {Function: {Runtime: nodejs22.x, CodeUri: src, Timeout: 20}, Api: {Cors: "'https://shop.test'"}}
Resources:
  Shared: {Type: "AWS::Serverless::LayerVersion", Properties: {ContentUri: layer}, Metadata: {BuildMethod: nodejs22.x}}
  Create: ${properties("create", "Layers: [!Ref Shared], Events: {E: {Type: Api, Properties: {Path: /orders, Method: post}}}")}
  Site: ${properties("site", 'Events: {E: {Type: Api, Properties: {Path: "/{proxy+}", Method: any}}, T: {Type: Schedule, Properties: {Schedule: "cron(* * * * ? *)"}}}')}
  Flow: ${properties("flow", "FunctionUrlConfig: {AuthType: NONE, InvokeMode: RESPONSE_STREAM}")}`,
    "layer/package.json": JSON.stringify({ dependencies: { ms: "2" } }),
    "layer/price.js": "module.exports = 12",
    "src/package.json": JSON.stringify({
      dependencies: { "@middy/core": "6", "@middy/http-json-body-parser": "6", "serverless-http": "3", express: "5" },
    }),
    "src/index.mjs": `
      import middy from "@middy/core"; import parser from "@middy/http-json-body-parser";
      import serverless from "serverless-http"; import express from "express";
      export const create = middy(async ({ body }) => {
        const [price, ms] = await Promise.all([import("/opt/nodejs/price.js"), import("ms")]);
        return { statusCode: 201, body: JSON.stringify([body.item, price.default, ms.default("1s")]) };
      }).use(parser());
      const web = serverless(express().get("/hi/:name", (q, r) => r.cookie("a", "1").cookie("b", "2").send(q.params.name + q.query.x)));
      export const site = (event, context) => event.source ? Promise.resolve(console.log(event["detail-type"])) : web(event, context);
      export const flow = middy({ streamifyResponse: true }).handler(async () => ({ statusCode: 202, body: "flowing" }));`,
  });
  const [create, site, flow] = await platform.fw.json("deploy", "orders/template.yaml", ...QUICKLY);
  expect(site.origin).toBe(create.origin);
  const post = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: ReadableStream.from(['{"item":"tea"}']),
  };
  const created = await fetch(`${create.url}/orders`, { ...post, duplex: "half" });
  expect([created.status, await created.json()]).toEqual([201, ["tea", 12, 1000]]);
  expect(await atOrigin(site, "/hi/Ada?x=1")).toMatchObject({
    body: "Ada1",
    headers: { "set-cookie": ["a=1; Path=/", "b=2; Path=/"] },
  });
  const preflight = await atOrigin(site, "/orders", {
    method: "OPTIONS",
    headers: { origin: "https://shop.test", "access-control-request-method": "POST" },
  });
  expect(preflight.headers["access-control-allow-origin"]).toBe("https://shop.test");
  expect(await atOrigin(flow, "/")).toMatchObject({ status: 202, body: "flowing" });
  await eventually(async () =>
    expect((await platform.fw.run(["logs", site.name])).stdout).toContain("Scheduled Event"),
  );
  await platform.fw.json("delete", site.name);
});

test("a serverless.yml runs Mangum and a layer, logs as Lambda does, and keeps a guarded route closed", async () => {
  await platform.write("users", {
    "serverless.yml": `
service: users
provider: {name: aws, runtime: python3.12, timeout: 20, environment: {TABLE: "\${self:service}-\${sls:stage}"}}
layers: {common: {path: layer}}
functions:
  api:
    handler: api.handler
    layers: [!Ref CommonLambdaLayer]
    events: [{httpApi: "*"}, {httpApi: {path: /admin, method: get, authorizer: {name: jwt}}}]`,
    "layer/python/greeting.py": "WORD = 'Hello'",
    "requirements.txt": "mangum\nstarlette\n",
    "api.py": `import logging, os, greeting
from mangum import Mangum
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route
logging.getLogger().setLevel(logging.INFO)
async def user(request):
    logging.info("asked")
    return PlainTextResponse(f"{greeting.WORD} {request.path_params['name']} of {os.environ['TABLE']}")
handler = Mangum(Starlette(routes=[Route("/{name}", user)]))`,
  });
  const [api] = await platform.fw.json("deploy", "users/serverless.yml", "--value", "opt:stage=live", ...QUICKLY);
  const reply = await atOrigin(api, "/Ada");
  expect(reply.body).toBe("Hello Ada of users-live");
  const { logs } = await platform.fw.api("GET", `namespaces/_/activations/${reply.id}`);
  expect(logs).toContainEqual(expect.stringMatching(new RegExp(`\\[INFO\\]\\t\\S+Z\\t${reply.id}\\tasked$`)));
  expect((await atOrigin(api, "/admin")).status).toBe(401);
});

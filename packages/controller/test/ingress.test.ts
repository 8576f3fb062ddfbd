import { USUAL_LIMITS } from "@fireworks/core";
import { describe, expect, test } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { failedOutcome, outcome } from "./scripted-invoker.ts";
import { AS_JSON, startTestPlatform } from "./test-platform.ts";

const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

async function platformWith(fields) {
  const platform = await startTestPlatform();
  await platform.deploy("f", fields);
  return platform;
}

/** Returns a function that calls `f` and has it return the given result. */
async function returning(style) {
  const { invoker, ingress } = await platformWith({ options: { style } });
  return (result, method = "GET") => {
    invoker.onCall = async () => outcome({ result: typeof result === "string" ? result : JSON.stringify(result) });
    return ingress(method, "f");
  };
}

describe("keys", () => {
  test("a private function needs the right key, and is not called without it", async () => {
    const { request, ingress, bearer, basic, invoker } = await platformWith();
    for (const authorization of ["", "Bearer a:b", `${bearer}0`, `${bearer.slice(0, -1)}x`, "Basic !", "Bearer"]) {
      const reply = await request("GET", "/fn/f", undefined, { authorization });
      expect([reply.status, reply.json.reason]).toEqual([401, "UNAUTHORIZED"]);
    }
    expect(invoker.received("invoke")).toEqual([]);
    for (const authorization of [bearer, basic, bearer.replace("Bearer", "bearer")]) {
      expect((await ingress("GET", "f", undefined, { authorization })).status).toBe(200);
    }
    expect((await ingress("GET", "absent")).status).toBe(404);
  });

  test("a public function sees its caller's Authorization, but never the platform's key", async () => {
    const { ingress, bearer, basic, controller } = await platformWith({ options: { style: "lambda", public: true } });
    const seen = async (authorization) =>
      (await ingress("GET", "f", undefined, { authorization })).json.headers.authorization;
    expect(await seen("Bearer of-the-app")).toBe("Bearer of-the-app");
    for (const ours of [bearer, basic, controller.key, `Token ${controller.key}`]) {
      expect(await seen(ours)).toBeUndefined();
    }
  });
});

describe("an OpenWhisk-style function", () => {
  test("gets the body over the query over the bound parameters", async () => {
    const parameters = ["a", "b", "c"].map((key) => ({ key, value: "bound" }));
    const { ingress } = await platformWith({ parameters });
    const expected = { a: "bound", b: "Grâce 1", c: "body" };
    const form = { "content-type": "application/x-www-form-urlencoded" };
    const bodies = [
      ['\uFEFF {"c":"body"}\r\n', { "content-type": "Application/JSON; charset=utf-8" }],
      ["c=body", form],
      ['{"c":"body"}', form],
      ['{"c":"body"}', {}],
    ];
    for (const [body, headers] of bodies) {
      expect((await ingress("POST", "f?b=Gr%C3%A2ce+1&c=query", body, headers)).json).toEqual(expected);
    }
  });

  test("gets any other body in __ow_body", async () => {
    const { ingress } = await platformWith();
    expect((await ingress("PUT", "f", "é", { "content-type": "text/plain" })).json).toEqual({ __ow_body: "é" });
    expect((await ingress("PUT", "f", ALL_BYTES)).json).toEqual({ __ow_body: ALL_BYTES.toString("base64") });
  });

  test("gets and returns JSON as it was written", async () => {
    const { ingress } = await platformWith();
    const text = '{"z":1.0,"2":9007199254740993,"1":-0.0,"__proto__":1e400}';
    expect((await ingress("POST", "f", text, AS_JSON)).text).toBe(text);
  });

  test("is not called with a malformed, too deep or too large body", async () => {
    const { ingress, invoker } = await platformWith();
    const status = async (body, headers) => (await ingress("POST", "f", body, { ...AS_JSON, ...headers })).status;
    for (const body of ["{oops", "[1]", "null", '{"a":1},{"b":2}', Buffer.from('{"a":"\xff"}', "latin1")]) {
      expect(await status(body)).toBe(400);
    }
    expect(await status(`{"a":${"[".repeat(500)}${"]".repeat(500)}}`)).toBe(413);
    const huge = Buffer.alloc(USUAL_LIMITS.payloadBytes + 1, " ");
    expect(await status(huge, { connection: "keep-alive" })).toBe(413);
    expect(await status(huge, { connection: "keep-alive", "transfer-encoding": "chunked" })).toBe(413);
    expect(await status(huge, { connection: "close" })).toBe(413);
    expect((await ingress("GET", "%E0%A4%A")).json.reason).toBe("BAD_REQUEST");
    expect(invoker.received("invoke")).toEqual([]);
    expect(await status(huge.subarray(1))).toBe(200);
  });
});

describe("the function-URL event", () => {
  test("has the path without /fn/NAME, the query and the cookies", async () => {
    const { ingress, deploy } = await startTestPlatform();
    await deploy("my%20app", { options: { style: "lambda" } });
    const headers = { cookie: "a=1; b=2", "content-type": "text/plain" };
    expect((await ingress("PATCH", "my%20app/a%2Fb//c/?x=1&x=%C3%A9&y", "é", headers)).json).toMatchObject({
      version: "2.0",
      rawPath: "/a%2Fb//c/",
      rawQueryString: "x=1&x=%C3%A9&y",
      cookies: ["a=1", "b=2"],
      queryStringParameters: { x: "1,é", y: "" },
      body: "é",
      isBase64Encoded: false,
      headers: { "content-length": "2", "x-forwarded-prefix": "/fn/my%20app" },
      requestContext: { http: { method: "PATCH", sourceIp: "127.0.0.1" } },
    });
    expect((await ingress("GET", "my%20app")).json.rawPath).toBe("/");
  });

  test("keeps every byte of a body, whatever its content type claims", async () => {
    const { ingress } = await platformWith({ options: { style: "lambda" } });
    for (const type of ["image/png", "text/plain", "application/json", "not a type"]) {
      for (const sent of [ALL_BYTES, Buffer.from("\uFEFF{oops\r\n")]) {
        const { body, isBase64Encoded } = (await ingress("POST", "f", sent, { "content-type": type })).json;
        expect(Buffer.from(body, isBase64Encoded ? "base64" : "utf8")).toEqual(sent);
      }
    }
  });
});

describe("the response", () => {
  test("keeps binary bodies and repeated cookies, and the platform's own headers", async () => {
    const reply = await (await returning("lambda"))({
      statusCode: 201,
      headers: {
        "Set-Cookie": ["a=1", "b=2"],
        "Content-Length": "7",
        "Transfer-Encoding": "chunked",
        "X-Count": 3,
        "x-fw-start": "forged",
        "server-timing": "db;dur=9",
        "content-disposition": "attachment",
      },
      cookies: ["c=3; Expires=Wed, 21 Oct 2026 07:28:00 GMT"],
      body: ALL_BYTES.toString("base64"),
      isBase64Encoded: true,
    });
    expect([reply.status, reply.body, reply.headers["content-type"]]).toEqual([
      201,
      ALL_BYTES,
      "application/octet-stream",
    ]);
    expect(reply.headers).toMatchObject({
      "set-cookie": ["a=1", "b=2", "c=3; Expires=Wed, 21 Oct 2026 07:28:00 GMT"],
      "content-length": "256",
      "x-count": "3",
      "x-fw-start": "warm",
      "content-disposition": "attachment",
      "server-timing": "queue;dur=1, network;dur=2, restore;dur=3.46, wake;dur=4, run;dur=5, db;dur=9",
      "x-fw-activation-id": expect.stringMatching(/^[0-9a-f]{32}$/),
    });
  });

  test("is JSON with 200 unless statusCode is a status", async () => {
    const call = await returning("lambda");
    for (const result of ["null", '"statusCode"', "1.0", '{"statusCode":"fine"}', '{"inner":{"statusCode":404}}']) {
      expect(await call(result)).toMatchObject({ status: 200, text: result });
    }
    expect(await call('{"statusCode":404.0,"body":{"n":1.0}}')).toMatchObject({ status: 404, text: '{"n":1.0}' });
  });

  test("states no length for 204, and the function's own for HEAD", async () => {
    const call = await returning("lambda");
    const empty = await call({ statusCode: 204, body: "ignored" });
    expect([empty.status, empty.headers["content-length"]]).toEqual([204, undefined]);
    const head = await call({ statusCode: 200, headers: { "content-length": "42" } }, "HEAD");
    expect(head.headers["content-length"]).toBe("42");
  });

  test("follows OpenWhisk's rule that a binary content type means base64", async () => {
    const call = await returning("openwhisk");
    const typed = (type) => call({ statusCode: 200, headers: { "content-type": type }, body: "AAEC" });
    expect((await typed("image/png")).body).toEqual(Buffer.from([0, 1, 2]));
    expect((await typed("text/plain")).text).toBe("AAEC");
  });

  test("is a 502 if the function's status or headers are not HTTP", async () => {
    const call = await returning("lambda");
    const faults = [
      ...[0, 100, 200.5, 600].map((statusCode) => ({ statusCode })),
      ...[{ "a b": "1" }, { a: "x\r\nb: y" }, { a: "😀" }, { a: {} }, { a: "x".repeat(70_000) }, "text"].map(
        (headers) => ({ headers }),
      ),
      { cookies: ["a\n"] },
      { body: "<not base64>", isBase64Encoded: true },
    ];
    for (const fault of faults) {
      const reply = await call({ statusCode: 200, ...fault });
      expect([reply.status, reply.json.error]).toEqual([502, expect.stringContaining("response is not valid")]);
    }
  });
});

test("a failure takes its status from the catalogue", async () => {
  const { ingress, invoker } = await platformWith();
  const statuses = { FUNCTION_TIMED_OUT: 504, OUT_OF_MEMORY: 502, OVERLOADED: 429, GUEST_LOST: 500 };
  for (const [code, status] of Object.entries(statuses)) {
    invoker.onCall = async () => failedOutcome(code, "why");
    const reply = await ingress("GET", "f");
    expect(reply).toMatchObject({ status, json: { error: "why", reason: code } });
    expect(reply.headers["retry-after"]).toBe(status === 429 ? "1" : undefined);
    expect(reply.headers["x-fw-activation-id"]).toHaveLength(32);
  }
  invoker.onCall = async () => outcome({ status: "application error", result: '{"error":"no such order"}' });
  expect(await ingress("GET", "f")).toMatchObject({ status: 502, json: { error: "no such order" } });
});

test("calls that end out of order each get their own reply", async () => {
  const { ingress, invoker } = await platformWith();
  const ends = [];
  invoker.onCall = ({ input }) => new Promise((resolve) => ends.push(() => resolve(outcome({ result: input }))));
  const sent = Array.from({ length: 50 }, (_, i) => ({ i }));
  const replies = Promise.all(sent.map((body) => ingress("POST", "f", body)));
  await soon(() => expect(ends).toHaveLength(50));
  for (const end of ends.reverse()) end();
  expect((await replies).map(({ json }) => json)).toEqual(sent);
});

test("only the owner is shown what went wrong, unless the function returned the error itself", async () => {
  const { ingress, invoker } = await platformWith({ options: { public: true } });
  const thrown = outcome({ status: "application error", result: '{"error":"hunter2"}' });
  const invalid = outcome({ result: '{"statusCode":200,"headers":{"hunter2 x":"1"}}' });
  for (const ended of [thrown, invalid, failedOutcome("LOAD_FAILED", "hunter2")]) {
    invoker.onCall = async () => ended;
    const reply = await ingress("GET", "f", undefined, { authorization: "" });
    expect(reply.text).not.toContain("hunter2");
    expect(reply.json.error).toContain(reply.headers["x-fw-activation-id"]);
    expect((await ingress("GET", "f")).text).toContain("hunter2");
  }
  invoker.onCall = async () => ({ ...thrown, isErrorReturned: true });
  expect((await ingress("GET", "f", undefined, { authorization: "" })).json).toEqual({ error: "hunter2" });
});

test.each([false, true])(
  "a record has the request's outline, and with recordBodies %s its response",
  async (recordBodies) => {
    const { ingress, invoker, api } = await platformWith({ options: { style: "lambda", recordBodies } });
    for (const statusCode of [201, 503]) {
      invoker.onCall = async () => outcome({ result: JSON.stringify({ statusCode, body: "token" }) });
      const reply = await ingress("PUT", "f/a?password=1");
      expect([reply.status, reply.text]).toEqual([statusCode, "token"]);
      const record = await api("GET", `activations/${reply.headers["x-fw-activation-id"]}`);
      expect(record.json).toMatchObject({
        http: { method: "PUT", path: "/a", status: statusCode },
        response: { success: statusCode < 500 },
      });
      expect([record.text.includes("token"), record.text.includes("password")]).toEqual([recordBodies, recordBodies]);
    }
  },
);

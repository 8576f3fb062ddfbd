import { mergeObjectTexts } from "@fireworks/core";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { soon } from "../../../test/support/soon.ts";
import { failedOutcome, outcome } from "./scripted-invoker.ts";
import { startTestPlatform } from "./test-platform.ts";

const never = () => new Promise(() => {});

async function platformWith(fields, options) {
  const platform = await startTestPlatform(options);
  await platform.deploy("f", fields);
  const recordOf = (id) =>
    soon(async () => {
      const reply = await platform.api("GET", `activations/${id}`);
      expect(reply.status).toBe(200);
      return reply.json;
    });
  return { ...platform, recordOf, invoke: (query, body) => platform.api("POST", `actions/f?${query}`, body) };
}

describe("a blocking invoke", () => {
  test("returns the record, which a GET finds at once, with the result as it was written", async () => {
    const { invoke, api, invoker } = await platformWith();
    const text = '{"z":1.0,"1":9007199254740993}';
    invoker.onCall = async ({ input }) =>
      outcome({ result: input, startKind: "snapshot", logs: ["early"], lateLogs: ["late"] });
    const reply = await invoke("blocking=true", text);
    const id = reply.headers["x-openwhisk-activation-id"];
    expect(reply.json).toMatchObject({ activationId: id, name: "f", duration: 5, response: { success: true } });
    expect(reply.json.annotations).toContainEqual({ key: "initTime", value: 9 });
    for (const path of [`/${id}`, `/${id}/result`, "?docs=true"]) {
      expect((await api("GET", `activations${path}`)).text).toContain(`"result":${text}`);
    }
    expect((await api("GET", `activations/${id}/logs`)).json).toEqual({ logs: ["early", "late"] });
    expect((await invoke("blocking=true&result=true", text)).text).toBe(text);
  });

  test("gives a function's failure as a 502 with no code, and the platform's as an error", async () => {
    const { invoke, invoker } = await platformWith();
    invoker.onCall = async () => failedOutcome("FUNCTION_TIMED_OUT", "too slow");
    const { status, json } = await invoke("blocking=true");
    expect([status, json.code, json.statusCode, json.response.result]).toEqual([
      502,
      undefined,
      2,
      { error: "too slow" },
    ]);
    invoker.onCall = async () => failedOutcome("OVERLOADED", "busy");
    expect(await invoke("blocking=true")).toMatchObject({
      status: 429,
      json: { error: "busy", code: expect.any(String) },
    });
  });

  test("turns into a 202 when its wait ends, unless it asks to wait the call out", async () => {
    const { invoke, invoker, recordOf } = await platformWith();
    const end = Promise.withResolvers();
    invoker.onCall = () => end.promise;
    const patient = invoke("wait=true&timeout=1");
    await soon(() => expect(invoker.received("invoke")).toHaveLength(1));
    const hasty = await invoke("blocking=true&timeout=20");
    end.resolve(outcome());
    expect([hasty.status, (await patient).status]).toEqual([202, 200]);
    expect((await recordOf(hasty.json.activationId)).response.success).toBe(true);
  });

  test("stops waiting for an invoker that does not answer, and the call still gets its record", async () => {
    const { invoke, invoker, recordOf } = await platformWith({ limits: { timeout: 100 } }, { patience: { callMs: 0 } });
    const end = Promise.withResolvers();
    invoker.onCall = () => end.promise;
    const reply = await invoke("wait=true");
    expect(reply).toMatchObject({ status: 500, json: { reason: "DEADLINE_PASSED" } });
    end.resolve(outcome());
    expect((await recordOf(reply.headers["x-openwhisk-activation-id"])).response.status).toBe("success");
  });
});

test("plain JSON is the parameters, the whole event, or the body of a request, by style", async () => {
  const { invoke, deploy } = await platformWith();
  const inputFor = async (body) => (await invoke("wait=true&result=true", body)).json;
  expect((await invoke("", "[1]")).status).toBe(400);
  await deploy("f", { options: { style: "lambda" } });
  expect([await inputFor("[1]"), await inputFor("null"), await inputFor()]).toEqual([[1], null, {}]);
  await deploy("f", { options: { style: "http" } });
  expect(await inputFor()).toMatchObject({ rawPath: "/", requestContext: { http: { method: "GET" } } });
  expect(await inputFor('{"n":1.0}')).toMatchObject({
    body: '{"n":1.0}',
    requestContext: { http: { method: "POST" } },
  });
});

test("merging objects as text equals merging them as values", async () => {
  const object = fc.dictionary(fc.constantFrom("a", "b", "}", '",', "1"), fc.jsonValue({ maxDepth: 2 }));
  const property = fc.property(fc.array(object), fc.nat(2), (objects, indent) => {
    const texts = objects.map((value) => JSON.stringify(value, null, indent));
    expect(JSON.parse(mergeObjectTexts(...texts))).toEqual(Object.assign({}, ...texts.map((text) => JSON.parse(text))));
  });
  await fc.assert(property, { seed: 3 });
});

test("a function gets the key only if it is annotated to", async () => {
  const { invoke, deploy, invoker, controller } = await platformWith();
  await invoke("wait=true");
  await deploy("f", { annotations: [{ key: "provide-api-key", value: true }] });
  await invoke("wait=true");
  expect(invoker.received("invoke").map(({ env }) => env)).toEqual([{}, { __OW_API_KEY: controller.key }]);
});

test("the list is filtered and counted, and its summaries hold no logs", async () => {
  const { invoke, api, invoker } = await platformWith();
  for (const start of [10, 30, 20]) {
    invoker.onCall = async () => outcome({ start, end: start });
    await invoke("wait=true");
  }
  const list = async (query) => (await api("GET", `activations?${query}`)).json;
  expect((await list("limit=0&name=&since=0&upto=0&docs=false")).map(({ start }) => start)).toEqual([30, 20, 10]);
  expect(await list("name=f&since=20&count=true")).toEqual({ activations: 2 });
  expect([await list("name=other&docs=true"), (await list("limit=1"))[0].logs]).toEqual([[], undefined]);
  for (const query of ["limit=201", "skip=-1", "since=x", "docs=true&count=true"]) {
    expect((await list(query)).reason).toBe("BAD_REQUEST");
  }
});

describe("an asynchronous call", () => {
  const failing = (times) => {
    let attempt = 0;
    return async () =>
      outcome({ status: ++attempt > times ? "success" : "application error", logs: [`try ${attempt}`] });
  };

  test.each([
    [0, 9, { attempts: 1, logs: ["try 1"], statusCode: 1 }],
    [2, 9, { attempts: 3, logs: ["try 1", "try 2", "try 3"], statusCode: 1 }],
    [5, 1, { attempts: 2, logs: ["try 1", "try 2"], statusCode: 0 }],
  ])("with %i retries and %i failures has one record", async (retries, failures, expected) => {
    const { invoke, invoker, recordOf, api } = await platformWith({ options: { retries } });
    invoker.onCall = failing(failures);
    expect(await recordOf((await invoke("")).json.activationId)).toMatchObject(expected);
    expect((await api("GET", "activations?count=true")).json).toEqual({ activations: 1 });
  });

  test("is the only kind that is retried", async () => {
    const { invoke, ingress, invoker } = await platformWith({ options: { retries: 3 } });
    invoker.onCall = failing(9);
    await Promise.all([invoke("blocking=true"), ingress("GET", "f")]);
    expect(invoker.received("invoke")).toHaveLength(2);
  });

  test("is refused when the queue is full", async () => {
    const { invoke, invoker } = await platformWith({}, { limits: { queueLength: 3 } });
    invoker.onCall = never;
    const replies = await Promise.all(Array.from({ length: 5 }, () => invoke("")));
    expect(replies.map(({ status }) => status).sort()).toEqual([202, 202, 202, 429, 429]);
  });
});

describe("stopping", () => {
  test("refuses new calls, and lets those in flight end", async () => {
    const { ingress, invoker, controller } = await platformWith();
    const end = Promise.withResolvers();
    invoker.onCall = () => end.promise;
    const inFlight = ingress("GET", "f");
    await soon(() => expect(invoker.received("invoke")).toHaveLength(1));
    const drained = controller.drain(30_000);
    expect(await ingress("GET", "f")).toMatchObject({ status: 503, json: { reason: "UNAVAILABLE" } });
    expect(await Promise.race([drained, "still waiting"])).toBe("still waiting");
    end.resolve(outcome());
    await drained;
    expect((await inFlight).status).toBe(200);
  });

  test("answers a caller that still waits, and leaves calls that have a retry to the next start", async () => {
    const before = await platformWith({ options: { retries: 1 } }, { retryPauseMs: 60_000 });
    before.invoker.onCall = async () => outcome({ status: "application error" });
    await before.invoke("");
    before.invoker.onCall = never;
    await before.invoke("");
    const waiting = before.ingress("GET", "f");
    await soon(() => expect(before.invoker.received("invoke")).toHaveLength(3));
    await before.stop();
    expect((await waiting).status).toBe(503);
    const { api } = await startTestPlatform({ home: before.home });
    await soon(async () =>
      expect((await api("GET", "activations")).json.map(({ statusCode }) => statusCode).sort()).toEqual([0, 0, 3]),
    );
  });
});

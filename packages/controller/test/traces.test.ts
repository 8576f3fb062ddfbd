import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { failedOutcome, outcome } from "./scripted-invoker.ts";
import { startTestPlatform } from "./test-platform.ts";

const TRACE_ID = "4bf92f3577b34da6a3ce929d0e0e4736";
const PARENT_ID = "00f067aa0ba902b7";

afterEach(() => vi.unstubAllEnvs());

/** A platform that sends its spans to a collector, which answers only if it `isUp`. */
async function traced(variables = {}, isUp = true) {
  const [spans, requests] = [[], []];
  const collector = createServer(async (request, response) => {
    const { resourceSpans } = await json(request);
    requests.push({ url: request.url, headers: request.headers, resource: resourceSpans[0].resource });
    spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans)));
    if (isUp) response.end("{}");
  });
  onTestFinished(() => void collector.close().closeAllConnections());
  await once(collector.listen(0, "127.0.0.1"), "listening");
  const endpoint = `http://127.0.0.1:${collector.address().port}`;
  const all = { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: "http/json", ...variables };
  for (const [name, value] of Object.entries(all)) vi.stubEnv(name, value);
  const platform = await startTestPlatform();
  await platform.deploy("f");
  await platform.api("PUT", "actions/twice", { exec: { kind: "sequence", components: ["f", "f"] } });
  return { ...platform, spans, requests };
}

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

test("a call is a span of its caller's trace, with its phases as children, and no text of its error", async () => {
  const { ingress, invoker, stop, spans, requests } = await traced({ OTEL_EXPORTER_OTLP_HEADERS: "x-team=shop" });
  invoker.onCall = async ({ facts: { acceptedAt } }) => ({
    ...failedOutcome("FUNCTION_EXITED", "hunter2"),
    timing: { queue: 10, network: 5, restore: 20, wake: 5, run: 60 },
    start: acceptedAt + 40,
    end: acceptedAt + 100,
  });
  const { headers } = await ingress("GET", "f/orders", undefined, { traceparent: `00-${TRACE_ID}-${PARENT_ID}-01` });
  await stop();

  const spanId = headers["x-fw-activation-id"].slice(0, 16);
  const call = spans.find((span) => span.spanId === spanId);
  expect(call).toMatchObject({ name: "GET f", traceId: TRACE_ID, parentSpanId: PARENT_ID, status: { code: 2 } });
  expect(attributesOf(call)).toMatchObject({ "faas.version": "0.0.1", "url.path": "/orders" });
  const msOf = (nanos) => Math.round(Number(BigInt(nanos) - BigInt(call.startTimeUnixNano)) / 1e6);
  const children = spans.filter(({ parentSpanId }) => parentSpanId === spanId);
  expect(children.map((span) => [span.name, msOf(span.startTimeUnixNano), msOf(span.endTimeUnixNano)])).toEqual([
    ["queue", 0, 10],
    ["restore", 10, 40],
    ["handler", 40, 100],
  ]);
  expect(requests).toMatchObject([{ url: "/v1/traces", headers: { "x-team": "shop" } }]);
  expect(attributesOf(requests[0].resource)["service.name"]).toBe("fireworks");
  expect(JSON.stringify(spans)).not.toContain("hunter2");
});

test("a sequence is sampled whole or not at all", async () => {
  const sampler = { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.5" };
  const { ingress, stop, spans } = await traced(sampler);
  for (let call = 0; call < 40; call++) await ingress("GET", "twice");
  await stop();
  const sequences = spans.filter(({ name }) => name === "GET twice").map(({ spanId }) => spanId);
  expect([sequences.length > 0, sequences.length < 40]).toEqual([true, true]);
  const parents = spans.filter(({ name }) => name === "f").map(({ parentSpanId }) => parentSpanId);
  expect(parents).toEqual(sequences.flatMap((id) => [id, id]));
});

test("calls are answered while the collector hangs", async () => {
  const variables = { OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1", OTEL_BSP_MAX_QUEUE_SIZE: "4" };
  const { ingress, invoker, requests } = await traced(variables, false);
  invoker.onCall = async () => outcome();
  await ingress("GET", "f");
  await expect.poll(() => requests.length).toBe(1);
  for (let call = 0; call < 20; call++) expect((await ingress("GET", "f")).status).toBe(200);
  expect(requests).toHaveLength(1);
});

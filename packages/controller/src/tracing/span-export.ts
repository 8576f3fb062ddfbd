/**
 * Makes a call's spans from its record, once it has ended. So a call never waits for them, and the SDK sends them in
 * batches, dropping what its queue cannot hold.
 */
import { randomBytes } from "node:crypto";
import { type ActivationSummary, newTrace, type Trace, withDeadline } from "@fireworks/core";
import {
  type Attributes,
  type Context,
  createTraceState,
  ROOT_CONTEXT,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import { NodeSDK } from "@opentelemetry/sdk-node";
import type { Logger } from "pino";

const NAME = "fireworks";
const LAST_SPANS_MS = 3000;
const SAMPLED = 1;
const SPAN_ID_BYTES = 8;

export class SpanExport implements AsyncDisposable {
  readonly #log: Logger;
  readonly #sdk: NodeSDK;
  readonly #tracer: Tracer;
  /** The SDK chooses a span's ids itself. A call's are fixed, since its function has been told them. */
  #nextIds = { traceId: "", spanId: "" };

  constructor(log: Logger) {
    this.#log = log;
    this.#sdk = new NodeSDK({
      resource: defaultResource().merge(resourceFromAttributes({ "service.name": NAME })),
      idGenerator: { generateTraceId: () => this.#nextIds.traceId, generateSpanId: () => this.#nextIds.spanId },
      // Following the context through every await would slow each call, and nothing here needs it.
      // @ts-expect-error The SDK takes null to mean none, though its types do not say so.
      contextManager: null,
      textMapPropagator: null,
      metricReaders: [],
      logRecordProcessors: [],
    });
    this.#sdk.start();
    this.#tracer = trace.getTracer(NAME);
  }

  beginTrace(traceId: string): Trace {
    this.#nextIds = { traceId, spanId: traceId.slice(0, 2 * SPAN_ID_BYTES) };
    // This span only asks the sampler. It is never ended, and so never sent.
    const isSampled = this.#tracer.startSpan("", {}, ROOT_CONTEXT).isRecording();
    return isSampled ? newTrace(traceId) : { traceId, flags: "00" };
  }

  noteCall(record: ActivationSummary): void {
    const { activationId, name, acceptedAt, start, end, timing, startKind, http } = record;
    const { traceId } = record.trace ?? newTrace(activationId);
    const kind = record.inputShape ? SpanKind.CONSUMER : SpanKind.SERVER;
    const options: SpanOptions = { kind, startTime: acceptedAt, attributes: attributesOf(record) };
    this.#nextIds = { traceId, spanId: activationId.slice(0, 2 * SPAN_ID_BYTES) };
    const span = this.#tracer.startSpan(http ? `${http.method} ${name}` : name, options, parentOf(record.trace));
    if (!span.isRecording()) return;

    const addPhase = (phase: string, from: number, to: number): void => {
      this.#nextIds.spanId = randomBytes(SPAN_ID_BYTES).toString("hex");
      this.#tracer.startSpan(phase, { startTime: from }, trace.setSpan(ROOT_CONTEXT, span)).end(Math.max(from, to));
    };
    // The times come from two hosts, whose clocks may differ a little.
    const restoreBegan = Math.max(acceptedAt, start - timing.network - timing.restore - timing.wake);
    if (startKind || timing.queue > 0) addPhase("queue", acceptedAt, restoreBegan);
    if (restoreBegan < start) addPhase("restore", restoreBegan, start);
    if (startKind) addPhase("handler", start, end);
    // What a function threw may be private, so only the kind of failure leaves the platform.
    if (record.status !== "success") span.setStatus({ code: SpanStatusCode.ERROR, message: errorTypeOf(record) });
    span.end(Math.max(acceptedAt, end));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      await withDeadline(this.#sdk.shutdown(), LAST_SPANS_MS, "the collector of traces");
    } catch (err) {
      this.#log.warn({ err }, "the last spans were not sent");
    }
    trace.disable();
  }
}

const errorTypeOf = ({ failure, status }: ActivationSummary): string => failure?.code ?? status;

function parentOf(given: Trace | undefined): Context {
  if (!given?.parentId) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId: given.traceId,
    spanId: given.parentId,
    traceFlags: Number.parseInt(given.flags, 16) & SAMPLED,
    traceState: given.state ? createTraceState(given.state) : undefined,
    isRemote: true,
  });
}

/** The names are those of OpenTelemetry's conventions, where it has any. */
function attributesOf(record: ActivationSummary): Attributes {
  const { startKind, http } = record;
  return {
    "faas.name": record.name,
    "faas.version": record.version,
    "faas.invocation_id": record.activationId,
    "faas.coldstart": startKind && ["snapshot", "cold"].includes(startKind),
    "fireworks.namespace": record.namespace,
    "fireworks.start": startKind,
    "fireworks.attempts": record.attempts,
    "http.request.method": http?.method,
    "http.response.status_code": http?.status,
    "url.path": http?.path,
    "error.type": record.status === "success" ? undefined : errorTypeOf(record),
  };
}

import { type ActivationSummary, newTrace, type Trace } from "@fireworks/core";
import type { Logger } from "pino";

/** Any of these turns the export on. OpenTelemetry's SDK reads them, and the rest of its variables, itself. */
const SWITCHES = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_TRACES_EXPORTER"];

/** Disposing sends the spans that are left. */
export interface CallTracer extends AsyncDisposable {
  /** For a call that comes with no trace. Whether it is sampled is decided here, for all the calls that it leads to. */
  beginTrace(traceId: string): Trace;
  noteCall(record: ActivationSummary): void;
}

const SILENT: CallTracer = { beginTrace: newTrace, noteCall() {}, async [Symbol.asyncDispose]() {} };

/** The SDK is slow to load, and is loaded only if it is wanted. */
export async function openTracer(log: Logger): Promise<CallTracer> {
  if (!SWITCHES.some((name) => process.env[name])) return SILENT;
  const { SpanExport } = await import("./span-export.ts");
  return new SpanExport(log);
}

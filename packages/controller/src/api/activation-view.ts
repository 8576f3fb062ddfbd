import {
  type ActivationRecord,
  ActivationStatus,
  type ActivationSummary,
  isReplayable,
  type Limits,
  MIB,
  withMember,
} from "@fireworks/core";

/** OpenWhisk's summary of an activation, with Fireworks's own fields beside it. */
export function activationSummary(summary: ActivationSummary, limits: Limits) {
  const { activationId, namespace, name, version, start, end, startKind, timing, attempts, failure, http } = summary;
  return {
    activationId,
    namespace,
    version,
    subject: namespace,
    publish: false,
    start,
    cause: summary.cause,
    name: name.slice(name.indexOf("/") + 1),
    path: name,
    // In OpenWhisk, the record of a trigger's firing has no end.
    end: summary.kind === "trigger" ? undefined : end,
    duration: summary.duration ?? end - start,
    statusCode: ActivationStatus.options.indexOf(summary.status),
    annotations: annotationsOf(summary, limits),
    startKind,
    timing,
    attempts,
    failure,
    http,
    request: http ? `${http.method} ${http.path}` : summary.request,
    traceId: summary.trace?.traceId,
    replayable: isReplayable(summary),
    replayOf: summary.replayOf,
    parentSpanId: summary.trace?.parentId,
  };
}

function annotationsOf(summary: ActivationSummary, limits: Limits): { key: string; value: unknown }[] {
  const { namespace, name, start, startKind, timing, failure } = summary;
  const annotations: Record<string, unknown> = { path: `${summary.owner ?? namespace}/${name}` };
  if (summary.binding) annotations.binding = summary.binding;
  if (summary.causedBy === "sequence") annotations.causedBy = "sequence";
  else if (summary.kind === "sequence") annotations.topmost = true;
  annotations.kind = summary.kind;
  annotations.limits = {
    timeout: summary.timeoutMs,
    memory: summary.memoryMb,
    logs: limits.logBytes / MIB,
    concurrency: summary.concurrency ?? 1,
  };
  annotations.waitTime = Math.max(0, Math.round(start - summary.acceptedAt));
  annotations.timeout = failure?.code === "FUNCTION_TIMED_OUT";
  if (startKind === "snapshot" || startKind === "cold") {
    annotations.initTime = Math.round(timing.network + timing.restore + timing.wake);
  }
  return Object.entries(annotations).map(([key, value]) => ({ key, value }));
}

export type ActivationView = ReturnType<typeof activationSummary> & {
  logs: string[];
  response: { status: ActivationStatus; success: boolean; size: number; result: unknown };
};

export function responseText({ status, result }: ActivationRecord): string {
  return withMember({ status, success: status === "success", size: Buffer.byteLength(result) }, "result", result);
}

/** An ActivationView as JSON, with the result as the function wrote it. */
export function activationText(record: ActivationRecord, limits: Limits): string {
  return withMember({ ...activationSummary(record, limits), logs: record.logs }, "response", responseText(record));
}

import {
  type ActivationRecord,
  ActivationStatus,
  type ActivationSummary,
  type Limits,
  MIB,
  withMember,
} from "@fireworks/core";

/** OpenWhisk's summary of an activation, with Fireworks's own fields beside it. */
export function activationSummary(summary: ActivationSummary, limits: Limits) {
  const { activationId, namespace, name, version, start, end, startKind, timing, attempts, failure } = summary;
  const annotations = {
    path: `${summary.owner ?? namespace}/${name}`,
    ...(summary.binding && { binding: summary.binding }),
    ...(summary.causedBy === "sequence" ? { causedBy: "sequence" } : summary.kind === "sequence" && { topmost: true }),
    kind: summary.kind,
    limits: { timeout: summary.timeoutMs, memory: summary.memoryMb, logs: limits.logBytes / MIB, concurrency: 1 },
    waitTime: Math.max(0, Math.round(start - summary.acceptedAt)),
    timeout: failure?.code === "FUNCTION_TIMED_OUT",
    ...((startKind === "snapshot" || startKind === "cold") && {
      initTime: Math.round(timing.network + timing.restore + timing.wake),
    }),
  };
  return {
    ...{ activationId, namespace, version, subject: namespace, publish: false, start, cause: summary.cause },
    name: name.slice(name.indexOf("/") + 1),
    // A firing has no end.
    end: summary.kind === "trigger" ? undefined : end,
    duration: summary.duration ?? end - start,
    statusCode: ActivationStatus.options.indexOf(summary.status),
    annotations: Object.entries(annotations).map(([key, value]) => ({ key, value })),
    ...{ startKind, timing, attempts, failure, request: summary.request },
    traceId: summary.trace?.traceId,
    parentSpanId: summary.trace?.parentId,
  };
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

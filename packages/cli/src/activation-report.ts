import type { ActivationView } from "@fireworks/controller";
import { formatMs, formatTime } from "./format.ts";

/** A heading, the call's output and, if it failed, the error. */
export function formatActivation(activation: ActivationView): string {
  const { activationId, name, version, start, duration, startKind, attempts, request, logs, response } = activation;
  const facts = [
    `${name} ${version}`,
    ...(request ? [request] : []),
    response.status,
    formatMs(duration),
    ...(startKind ? [`${startKind} start`] : []),
    ...(attempts > 1 ? [`${attempts} attempts`] : []),
  ];
  const error = response.success ? [] : [`error: ${errorOf(activation)}`];
  return [`--- ${formatTime(start)} ${activationId}: ${facts.join(", ")}`, ...logs, ...error].join("\n");
}

export function errorOf({ response }: ActivationView): string {
  const { error } = response.result as { error: unknown };
  return typeof error === "string" ? error : JSON.stringify(error);
}

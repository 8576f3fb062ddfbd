import type { ActivationView } from "@fireworks/controller";
import { formatMs, formatTime } from "./format.ts";

const RESULT_KEY = ',"result":';

/** A heading, the call's output and, if it failed, the error. */
export function formatActivation(activation: ActivationView): string {
  const { activationId, name, version, start, duration, startKind, attempts, request, logs, response } = activation;
  const facts = [`${name} ${version}`];
  if (request) facts.push(request);
  facts.push(response.status, formatMs(duration));
  if (startKind) facts.push(`${startKind} start`);
  if (attempts > 1) facts.push(`${attempts} attempts`);
  const error = response.success ? [] : [`error: ${errorOf(activation)}`];
  return [`--- ${formatTime(start)} ${activationId}: ${facts.join(", ")}`, ...logs, ...error].join("\n");
}

/** The result is a record's last member. Cut from the text, it stays as the function wrote it. */
export const resultIn = (recordText: string): string =>
  recordText.slice(recordText.indexOf(RESULT_KEY) + RESULT_KEY.length, -"}}".length);

/** `recordText` is the JSON that `activation` was parsed from. */
export function formatWithResult(activation: ActivationView, recordText: string): string {
  const report = formatActivation(activation);
  return activation.response.success ? `${report}\nresult: ${resultIn(recordText)}` : report;
}

export function errorOf({ response }: ActivationView): string {
  const { error } = response.result as { error: unknown };
  return typeof error === "string" ? error : JSON.stringify(error);
}

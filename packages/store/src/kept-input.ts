/** A failed asynchronous call has no caller who could send it again, so its record keeps its input. */
import { type ActivationRecord, isReplayable } from "@fireworks/core";
import type { Sealer } from "./sealer.ts";

const labelOf = ({ namespace, activationId }: ActivationRecord): string => `input of ${namespace}/${activationId}`;

export function withKeptInput(sealer: Sealer, record: ActivationRecord, input: string): ActivationRecord {
  if (!isReplayable(record)) return record;
  return { ...record, sealedInput: sealer.seal(labelOf(record), input).toString("base64") };
}

export function keptInputOf(sealer: Sealer, record: ActivationRecord): string | undefined {
  const { sealedInput } = record;
  return sealedInput === undefined ? undefined : sealer.open(labelOf(record), Buffer.from(sealedInput, "base64"));
}

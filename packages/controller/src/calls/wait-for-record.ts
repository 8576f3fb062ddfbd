import type { ActivationRecord } from "@fireworks/core";
import type { Activation } from "../cluster/call-link.ts";

/** Waits up to `ms` for a call's record. If it has not come by then, the call goes on without its caller. */
export async function waitForRecord(activation: Activation, ms: number): Promise<ActivationRecord | undefined> {
  const expiry = Promise.withResolvers<undefined>();
  using _timer = setTimeout(() => expiry.resolve(undefined), ms);
  const record = await Promise.race([activation.record, expiry.promise]);
  if (!record) await activation.detach?.();
  return record;
}

import { type Invocation, invokerTopic, retryUntilAborted } from "@fireworks/core";
import { type DeliveryOptions, Journal } from "./journal.ts";

/** Fences a lost invoker off from its calls. Until disposed, it rescues those, and any that reach its topic later. */
export async function takeOver(
  options: DeliveryOptions,
  checkpoint: number,
  place: (invocation: Invocation) => Promise<unknown>,
): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  const ended = stack.adopt(new AbortController(), (controller) => controller.abort());
  const fence = (): Promise<number> =>
    options.bus.toInvokers.publish(invokerTopic(options.invokerId), { type: "fenced" });
  // The retries end only with the takeover, which then needs no fence.
  const fenceAgain = (): void => void retryUntilAborted(fence, ended.signal).catch(() => {});
  await fence();
  const journal = stack.use(new Journal({ ...options, place, onMessage: () => {}, onBreak: fenceAgain }, checkpoint));
  await journal.read();
  return stack.move();
}

import { type Invocation, invokerTopic } from "@fireworks/core";
import { type DeliveryOptions, Journal } from "./journal.ts";

/** Fences a lost invoker off from its calls, and sees to them, and to any that come later, until disposed. */
export async function takeOver(
  options: DeliveryOptions,
  checkpoint: number,
  place: (invocation: Invocation) => Promise<unknown>,
): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  await options.bus.toInvokers.publish(invokerTopic(options.invokerId), { type: "fenced" });
  await stack.use(new Journal({ ...options, place, onMessage: () => {} }, checkpoint)).read();
  return stack.move();
}

import { type Invocation, invokerTopic } from "@fireworks/core";
import { type DeliveryOptions, Journal } from "./journal.ts";

/** Fences a lost invoker off from its calls. Until disposed, it rescues those, and any that reach its topic later. */
export async function takeOver(
  options: DeliveryOptions,
  checkpoint: number,
  place: (invocation: Invocation) => Promise<unknown>,
): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  await options.bus.toInvokers.publish(invokerTopic(options.invokerId), { type: "fenced" });
  const journal = stack.use(new Journal({ ...options, place, onMessage: () => {} }, checkpoint));
  await journal.read();
  return stack.move();
}

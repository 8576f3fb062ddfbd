import { regularly } from "@fireworks/core";
import { Desk } from "@fireworks/delivery";
import type { Invoker, InvokerOptions } from "./contract.ts";
import { openHostTemplates } from "./open-templates.ts";
import { Worker } from "./worker.ts";

/** How soon a change that this invoker was not told of reaches it. */
const RECONCILE_MS = 30_000;
const RENEW_MS = 5000;
const MEASURE_MS = 5000;
const NO_API_YET = { host: "127.0.0.1", port: 0 };

export async function startInvoker(options: InvokerOptions): Promise<Invoker> {
  const { id: invokerId, settings, bus, store, log } = options;
  await using stack = new AsyncDisposableStack();
  const templates = await openHostTemplates(stack, options, () => options.api ?? worker.lastSender ?? NO_API_YET);
  const worker: Worker = stack.use(new Worker(options, templates));
  await worker.reconcile();
  const desk = stack.use(await Desk.open({ invokerId, bus, store, log }, worker));
  const onFault = (err: unknown): void => log.debug({ err }, "upkeep failed");
  // Stopping the worker ends a renewal, so that is waited for only afterwards.
  stack.use(regularly(RENEW_MS, () => worker.renewExpired(), onFault));
  // The desk records the calls that the worker ends, so it is the later to go.
  stack.defer(async () => {
    await desk.drain(settings.drainMs);
    await worker[Symbol.asyncDispose]();
  });
  stack.use(regularly(RECONCILE_MS, () => worker.reconcile(), onFault));
  stack.use(regularly(MEASURE_MS, () => worker.measureMemory(), onFault));
  const undo = stack.move();
  const { name: vmm, accel } = templates.sandbox;
  return { sandbox: { vmm, accel }, [Symbol.asyncDispose]: () => undo.disposeAsync() };
}

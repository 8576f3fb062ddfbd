import { type HostState, regularly } from "@fireworks/core";
import { CallConsumer } from "@fireworks/delivery";
import type { Invoker, InvokerOptions } from "./contract.ts";
import { createParts } from "./parts.ts";
import { residentMemory } from "./resident-memory.ts";

/** How soon a change that this invoker was not told of reaches it. */
const RECONCILE_MS = 30_000;
const RENEW_MS = 5000;
const IMPROVE_MS = 1000;
const MEASURE_MS = 5000;

/** Starts taking calls and deploys from the bus, and the upkeep that runs beside them. */
export async function startInvoker(options: InvokerOptions): Promise<Invoker> {
  const { id: invokerId, settings, bus, store, log, templates } = options;
  let consumer: CallConsumer | undefined;
  let residentMb: HostState["residentMb"];

  await using stack = new AsyncDisposableStack();
  const parts = stack.use(
    createParts(options, {
      residentMb: () => residentMb,
      announce: async () => consumer?.announce(),
      announceSoon: () => consumer?.announceSoon(),
    }),
  );
  const { versions, scheduler } = parts;
  await versions.reconcile();
  consumer = stack.use(await CallConsumer.open({ invokerId, bus, store, log }, parts.runner));

  const every = (ms: number, work: () => Promise<void>): void => {
    stack.use(regularly(ms, work, (err) => log.debug({ err }, "upkeep failed")));
  };
  // The stack unwinds from the bottom up. Stopping the parts ends a renewal, so that is waited for only afterwards.
  every(RENEW_MS, () => versions.renewExpired());
  every(IMPROVE_MS, () => versions.improveLearnt());
  // Stopping the parts ends the calls that are left, and the consumer must still be there to record them.
  stack.use(parts);
  stack.defer(() => consumer?.drain(settings.drainMs));
  every(RECONCILE_MS, () => versions.reconcile());
  every(MEASURE_MS, async () => {
    residentMb = await residentMemory(scheduler.pids);
  });

  const undo = stack.move();
  const { name: vmm, accel } = templates.sandbox;
  return { sandbox: { vmm, accel }, [Symbol.asyncDispose]: () => undo.disposeAsync() };
}

import type { Bus } from "@fireworks/bus";
import { HEARTBEAT_MS, regularly } from "@fireworks/core";
import { takeOver } from "@fireworks/delivery";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";
import type { InvokerLink } from "./invoker-link.ts";
import type { Roster } from "./roster.ts";
import { moveStuckCalls } from "./stuck-calls.ts";

/** A lost invoker's topic is read this long for calls that were still on their way to it, and longer if any wait. */
const WATCH_MS = 30 * 60_000;

export interface RecoveryOptions {
  controllerId: string;
  roster: Roster;
  link: InvokerLink;
  bus: Bus;
  store: Store;
  log: Logger;
}

/**
 * Takes over the calls of lost invokers, and has those that are stuck on live ones moved. The controller whose name
 * sorts first does it; two at once do no harm.
 */
export function recoverLostInvokers({ controllerId, roster, link, bus, store, log }: RecoveryOptions): AsyncDisposable {
  const takeovers = new Map<string, { reader: AsyncDisposable; lastNeeded: number }>();

  async function check(): Promise<void> {
    const isInCharge = roster.controllers[0] === controllerId;
    for (const [invokerId, { reader, lastNeeded }] of takeovers) {
      const isOver = !isInCharge || !roster.isLost(invokerId);
      if (isOver) takeovers.delete(invokerId);
      if (isOver || performance.now() - lastNeeded > WATCH_MS) await reader[Symbol.asyncDispose]();
    }
    if (!isInCharge) return;
    for (const [invokerId, checkpoint] of Object.entries(await store.delivery.checkpoints())) {
      if (!roster.isLost(invokerId) || takeovers.has(invokerId)) continue;
      log.warn({ invoker: invokerId }, "taking over the calls of an invoker that has gone");
      const need = { lastNeeded: performance.now() };
      const reader = await takeOver({ invokerId, bus, store, log }, checkpoint, (invocation) => {
        need.lastNeeded = performance.now();
        return link.place(invocation);
      });
      takeovers.set(invokerId, Object.assign(need, { reader }));
    }
    // A call that has been moved needs the store to start. This comes after the read of the checkpoints, so that while
    // the store is away calls stay where they can still run.
    await moveStuckCalls(roster, bus);
  }

  const stack = new AsyncDisposableStack();
  stack.defer(async () => {
    for (const { reader } of takeovers.values()) await reader[Symbol.asyncDispose]();
  });
  stack.use(
    regularly(HEARTBEAT_MS, check, (err) =>
      log.debug({ err }, "lost invokers and stuck calls could not be looked for"),
    ),
  );
  return stack;
}

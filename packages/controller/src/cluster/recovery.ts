import type { Bus } from "@fireworks/bus";
import { HEARTBEAT_MS, regularly } from "@fireworks/core";
import { takeOver } from "@fireworks/delivery";
import type { Store } from "@fireworks/store";
import type { Logger } from "pino";
import type { Dispatcher } from "./dispatcher.ts";
import type { Roster } from "./roster.ts";
import { moveStuckCalls } from "./stuck-calls.ts";

/** A lost invoker's topic is read this long for calls that were still on their way to it, and longer if any wait. */
const WATCH_MS = 30 * 60_000;

export interface RecoveryOptions {
  controllerId: string;
  roster: Roster;
  dispatcher: Dispatcher;
  bus: Bus;
  store: Store;
  log: Logger;
}

interface Takeover {
  /** Reads the lost invoker's journal. */
  reader: AsyncDisposable;
  /** How long ago it last had a call to send on. */
  quietMs(): number;
}

/**
 * Takes over the calls of lost invokers, and has those that are stuck on live ones moved. The controller whose name
 * sorts first does it; two at once do no harm.
 */
export function recoverLostInvokers(options: RecoveryOptions): AsyncDisposable {
  const { controllerId, roster, dispatcher, bus, store, log } = options;
  /** By invoker. One that has been watched for long enough stays here, closed, so that it is not taken over again. */
  const takeovers = new Map<string, Takeover>();

  async function closeUnneeded(isInCharge: boolean): Promise<void> {
    for (const [invokerId, takeover] of takeovers) {
      const isOver = !isInCharge || !roster.isLost(invokerId);
      if (isOver) takeovers.delete(invokerId);
      if (isOver || takeover.quietMs() > WATCH_MS) await takeover.reader[Symbol.asyncDispose]();
    }
  }

  async function beginTakeover(invokerId: string, checkpoint: number): Promise<Takeover> {
    log.warn({ invoker: invokerId }, "taking over the calls of an invoker that has gone");
    let lastNeeded = performance.now();
    const reader = await takeOver({ invokerId, bus, store, log }, checkpoint, (invocation) => {
      lastNeeded = performance.now();
      return dispatcher.sendCall(invocation);
    });
    return { reader, quietMs: () => performance.now() - lastNeeded };
  }

  async function check(): Promise<void> {
    const isInCharge = roster.controllers[0] === controllerId;
    await closeUnneeded(isInCharge);
    if (!isInCharge) return;
    for (const [invokerId, checkpoint] of Object.entries(await store.delivery.checkpoints())) {
      if (!roster.isLost(invokerId) || takeovers.has(invokerId)) continue;
      takeovers.set(invokerId, await beginTakeover(invokerId, checkpoint));
    }
    // A call that has been moved needs the store to start. This comes after the read of the checkpoints, so that while
    // the store is away calls stay where they can still run.
    await moveStuckCalls(roster, bus);
  }

  const stack = new AsyncDisposableStack();
  stack.defer(async () => {
    for (const { reader } of takeovers.values()) await reader[Symbol.asyncDispose]();
  });
  const onFault = (err: unknown): void => log.debug({ err }, "lost invokers and stuck calls could not be looked for");
  stack.use(regularly(HEARTBEAT_MS, check, onFault));
  return stack;
}

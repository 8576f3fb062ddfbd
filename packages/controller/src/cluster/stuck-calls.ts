import type { Bus } from "@fireworks/bus";
import { invokerTopic } from "@fireworks/core";
import type { Roster } from "./roster.ts";

/**
 * Asks invokers to hand their stuck calls to others that have room. No placement can avoid such calls: two controllers
 * may choose the same idle clone, and none knows which running call will end first.
 *
 * It only asks. The invoker that holds a call is the one that knows that it has not started, so that invoker sends it
 * on, and a request that comes too late does nothing.
 */
export async function moveStuckCalls({ invokers, placement }: Roster, bus: Bus): Promise<void> {
  const heard = invokers.filter(({ isSilent }) => !isSilent);
  const moves = heard.flatMap((report) => placement.planMoves(report, performance.now()));
  await Promise.all(
    moves.map(({ versionId, from, to }) => bus.toInvokers.publish(invokerTopic(from), { type: "move", versionId, to })),
  );
}

import { createHash } from "node:crypto";
import { FwError, regularly, retryUntilAborted, stringifyOutline } from "@fireworks/core";
import { FEED_CURSORS, type Store } from "@fireworks/store";
import type { Logger } from "pino";
import { activationIdFor } from "../calls/own-records.ts";
import { fireTrigger, rulesOf, type TriggerServices } from "../calls/triggers.ts";
import type { Changes } from "../changes.ts";
import { type BuiltIns, sourceNamed } from "./built-ins.ts";
import type { Reach } from "./reach.ts";
import type { Feed, FeedEvent } from "./source.ts";

const CHECK_MS = 500;

export interface FeedOptions extends TriggerServices {
  store: Store;
  changes: Changes;
  builtIns: BuiltIns;
  log: Logger;
  /** Whether this controller is the one to run the feeds, and calls can be placed. */
  isOnDuty(): boolean;
}

/** Runs every feed. While duty passes from one controller to the next both may, and `fire` allows for that. */
export function runFeeds(options: FeedOptions): AsyncDisposable {
  const running = new Map<string, { stop: AbortController; ended: Promise<void> }>();

  /** Starts those of these feeds that are not running, and stops all others. */
  async function runOnly(feeds: Feed[]): Promise<void> {
    const ids = new Set(feeds.map(({ id }) => id));
    for (const [id, { stop, ended }] of running) {
      if (ids.has(id)) continue;
      stop.abort();
      await ended;
      running.delete(id);
    }
    for (const feed of feeds.filter(({ id }) => !running.has(id))) {
      const stop = new AbortController();
      const onFault = (err: unknown): void =>
        options.log.warn(`the feed of ${feed.namespace}/${feed.name} waits: ${FwError.from(err).message}`);
      const following = retryUntilAborted(() => follow(options, feed, stop.signal), stop.signal, onFault);
      // It rejects only because it was stopped.
      running.set(feed.id, { stop, ended: following.catch(() => {}) });
    }
  }

  const stack = new AsyncDisposableStack();
  stack.defer(() => runOnly([]));
  const check = async (): Promise<void> => runOnly(options.isOnDuty() ? options.catalog.entities.list("feed") : []);
  stack.use(regularly(CHECK_MS, check, (err) => options.log.debug({ err }, "the feeds could not be listed")));
  return stack;
}

async function follow(options: FeedOptions, feed: Feed, signal: AbortSignal): Promise<void> {
  const { store, builtIns, catalog } = options;
  const [cursor] = Object.values(await store.delivery.notes(FEED_CURSORS + feed.id));
  if (cursor === undefined) return;
  const reach = (): Reach => builtIns.reachOf(feed.namespace);
  for await (const event of sourceNamed(feed.source).events(feed, cursor, { reach, signal })) {
    signal.throwIfAborted();
    await retryUntilAborted(() => fire(options, feed, event), signal);
    // A feed that was replaced or deleted meanwhile has lost its cursor, which must not be written back.
    const isCurrent = catalog.entities.find("feed", feed)?.id === feed.id;
    if (isCurrent) await store.delivery.setNote(FEED_CURSORS + feed.id, event.cursor);
  }
  await deleteIfAsked(options, feed);
}

/**
 * The ids of an event's calls follow from the event, so firing it again starts none twice, and it is marked only once
 * it has been fired. The mark is for a source that repeats old events, after their calls' records have been swept.
 */
async function fire(options: FeedOptions, feed: Feed, event: FeedEvent): Promise<void> {
  const { delivery } = options.store;
  const digest = createHash("sha256").update(event.key).digest("hex");
  const mark = `feed/${feed.keysFrom ?? feed.id}/${digest}`;
  if (await delivery.isClaimed(mark)) return;
  const firing = await fireTrigger(options, feed, {
    payload: stringifyOutline(event.payload),
    fault: event.fault,
    fixedId: activationIdFor(mark),
    depth: 0,
  });
  if (!firing && sourceNamed(feed.source).waitsForRule) throw new Error("its trigger has no active rule");
  await delivery.claim(mark, "fired");
}

async function deleteIfAsked({ catalog, changes, builtIns }: FeedOptions, feed: Feed): Promise<void> {
  const asked = String(feed.config.deleteAfterFire);
  if (feed.source !== "once" || !["true", "rules"].includes(asked)) return;
  if (asked === "rules") {
    for (const rule of rulesOf(catalog, feed)) await changes.remove("rule", rule);
  }
  await changes.remove("trigger", feed);
  await builtIns.removeFeed(feed);
}

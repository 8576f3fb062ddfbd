import { createHash, randomUUID } from "node:crypto";
import { FwError, regularly, retryUntilAborted } from "@fireworks/core";
import { FEED_CURSORS, type Store } from "@fireworks/store";
import type { Logger } from "pino";
import { fireTrigger, rulesOf, type TriggerServices } from "../calls/triggers.ts";
import type { Changes } from "../changes.ts";
import { type BuiltIns, sourceNamed } from "./built-ins.ts";
import type { Reach } from "./reach.ts";
import type { Feed } from "./source.ts";

const CHECK_MS = 500;

export interface FeedOptions extends TriggerServices {
  store: Store;
  changes: Changes;
  builtIns: BuiltIns;
  log: Logger;
  /** Whether this controller is the one to run the feeds, and calls can be placed. */
  isOnDuty(): boolean;
}

/** Runs every feed. While duty passes from one controller to the next both may, so each event is claimed first. */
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
    const digest = createHash("sha256").update(event.key).digest("hex");
    const name = `feed/${feed.keysFrom ?? feed.id}/${digest}`;
    const token = randomUUID();
    const isOurs = await retryUntilAborted(() => store.delivery.claim(name, token), signal);
    if (isOurs) {
      await retryUntilAborted(() => fireTrigger(options, feed, JSON.stringify(event.payload), { depth: 0 }), signal);
    }
    // A feed that was replaced or deleted meanwhile has lost its cursor, which must not be written back.
    const isCurrent = catalog.entities.find("feed", feed)?.id === feed.id;
    if (isCurrent) await store.delivery.setNote(FEED_CURSORS + feed.id, event.cursor);
  }
  await deleteIfAsked(options, feed);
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

import { randomUUID } from "node:crypto";
import { FwError, type Limits, type Settings } from "@fireworks/core";
import { FEED_CURSORS, type Store } from "@fireworks/store";
import { z } from "zod";
import type { Catalog } from "../catalog.ts";
import type { Changes } from "../changes.ts";
import { type FullName, parseFullName } from "../entities/schemas.ts";
import { validate } from "../validation.ts";
import { ALARMS } from "./alarms.ts";
import { couchChanges, readDocument } from "./couchdb.ts";
import { kafkaMessages } from "./kafka.ts";
import type { Reach } from "./reach.ts";
import type { Feed, FeedSource } from "./source.ts";

const SOURCES: Record<string, FeedSource> = { ...ALARMS, changes: couchChanges, kafkaFeed: kafkaMessages };

const Lifecycle = z.looseObject({
  lifecycleEvent: z.enum(["CREATE", "READ", "UPDATE", "DELETE"]).default("CREATE"),
  triggerName: z.string(),
  authKey: z.unknown().optional(),
});

export function sourceNamed(name: string): FeedSource {
  const source = SOURCES[name];
  if (!source) throw new FwError("NOT_FOUND", `There is no feed named ${name}.`);
  return source;
}

export interface BuiltInsOptions {
  catalog: Catalog;
  changes: Changes;
  store: Store;
  egress: Settings["egress"];
  limits: Limits;
}

/** The actions of /whisk.system. A feed's action creates, reads, updates and deletes the feed of one trigger. */
export class BuiltIns {
  readonly #options: BuiltInsOptions;

  constructor(options: BuiltInsOptions) {
    this.#options = options;
  }

  reachOf(namespace: string): Reach {
    const { catalog, egress, limits } = this.#options;
    return { egress, allow: catalog.grantsOf(namespace).allow, limits };
  }

  async run(name: string, parameters: unknown, caller: string): Promise<unknown> {
    const { catalog, changes } = this.#options;
    const source = name.slice(name.indexOf("/") + 1);
    if (source === "read") return readDocument(parameters, this.reachOf(caller));

    const { lifecycleEvent: event, triggerName, authKey: _, ...given } = validate(Lifecycle, parameters, "The feed");
    const trigger = parseFullName(triggerName, caller);
    if (trigger.namespace !== caller) throw new FwError("FORBIDDEN", `${triggerName} is not in the key's namespace.`);
    return changes.inTurn(trigger, async () => {
      if (event === "DELETE") {
        await this.removeFeed(trigger);
        return { status: "success" };
      }
      const old = event === "CREATE" ? catalog.entities.find("feed", trigger) : catalog.entities.get("feed", trigger);
      if (event === "READ") {
        return { config: { ...old?.config, ...trigger }, status: { active: true, dateChanged: old?.updated } };
      }

      // This throws if the trigger does not exist.
      catalog.entities.get("trigger", trigger);
      const config = event === "UPDATE" ? { ...old?.config, ...given } : given;
      const feed = { ...trigger, id: randomUUID(), source, config, updated: Date.now() };
      await this.#putFeed(feed, old, event === "UPDATE");
      return { status: "success" };
    });
  }

  async #putFeed(feed: Feed, old: Feed | undefined, isUpdate: boolean): Promise<void> {
    const { changes, store } = this.#options;
    const source = sourceNamed(feed.source);
    const firstCursor = await source.start(feed, this.reachOf(feed.namespace));
    const [cursor = firstCursor] = old ? Object.values(await store.delivery.notes(FEED_CURSORS + old.id)) : [];
    const isSameSource = isUpdate && old?.source === feed.source;
    if (isSameSource && source.continues?.({ ...feed, cursor: firstCursor }, { ...old, cursor })) {
      // It goes on from where the old one was, so that a new filter or password skips no change that is still to come.
      await store.delivery.setNote(FEED_CURSORS + feed.id, cursor);
      await changes.put("feed", { ...feed, keysFrom: old.keysFrom ?? old.id });
    } else {
      await store.delivery.setNote(FEED_CURSORS + feed.id, firstCursor);
      await changes.put("feed", feed);
    }
    if (old) await store.delivery.setNote(FEED_CURSORS + old.id);
  }

  async removeFeed(trigger: FullName): Promise<void> {
    const { catalog, changes, store } = this.#options;
    const feed = catalog.entities.find("feed", trigger);
    await changes.remove("feed", trigger);
    if (feed) await store.delivery.setNote(FEED_CURSORS + feed.id);
  }
}

import type { Entities } from "../entities/schemas.ts";
import type { Reach } from "./reach.ts";

export type Feed = Entities["feed"];

export interface FeedEvent {
  /** The same for the same event, whichever controller meets it. */
  key: string;
  payload: unknown;
  /** Where to go on from, after it. */
  cursor: string;
}

export interface FeedSource {
  /** Checks a new feed, and returns its first cursor. */
  start(feed: Feed, reach: Reach): Promise<string>;
  /** Ends when there will be no more. */
  events(feed: Feed, cursor: string, context: { reach: () => Reach; signal: AbortSignal }): AsyncIterable<FeedEvent>;
}

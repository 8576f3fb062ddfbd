import type { Entities } from "../entities/schemas.ts";
import type { Reach } from "./reach.ts";

export type Feed = Entities["feed"];

export type FeedAt = Feed & { cursor: string };

export interface FeedEvent {
  /** The same for the same event, whichever controller meets it. */
  key: string;
  payload: unknown;
  /** Why no action could take it, if none could. */
  fault?: string;
  /** Where to go on from, after it. */
  cursor: string;
}

export interface FeedSource {
  /** Whether its events wait while the trigger has no active rule. Other feeds' are dropped then. */
  waitsForRule?: boolean;
  /** Whether a feed that has been updated reads the same events as before, and so goes on from where it was. */
  continues?(updated: FeedAt, old: FeedAt): boolean;
  /** Checks a new feed, and returns its first cursor. */
  start(feed: Feed, reach: Reach): Promise<string>;
  /** Ends when there will be no more. */
  events(feed: Feed, cursor: string, context: { reach: () => Reach; signal: AbortSignal }): AsyncIterable<FeedEvent>;
}

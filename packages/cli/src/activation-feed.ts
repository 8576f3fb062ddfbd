import type { ActivationView } from "@fireworks/controller";
import { type ApiClient, ownPath } from "./api-client.ts";

export const LARGEST_PAGE = 200;

/** How long after its call's end a record may appear, with the difference between two hosts' clocks. */
const LATE_MS = 600_000;

export interface ActivationFilter {
  name?: string | undefined;
  atVersion?: string | undefined;
  /** In ms before now. */
  since?: number | undefined;
  status?: "success" | "error" | undefined;
  /** Text in the logs or the result. */
  grep?: string | undefined;
}

/** Reads the calls that match a filter: the latest ones, and then those that end later. */
export class ActivationFeed {
  /** Told when calls came faster than they were read. */
  onGap = (): void => {};
  readonly #api: ApiClient;
  readonly #filter: ActivationFilter;
  readonly #since: number | undefined;
  #seen = new Set<string>();

  constructor(api: ApiClient, filter: ActivationFilter) {
    this.#api = api;
    this.#filter = filter;
    this.#since = filter.since && Math.max(0, Date.now() - filter.since);
  }

  /** Oldest first. */
  async latest(count: number, isWanted = (_summary: ActivationView): boolean => true): Promise<ActivationView[]> {
    const found: ActivationView[] = [];
    for (let skip = 0; found.length < count; skip += LARGEST_PAGE) {
      const page = await this.#page(skip);
      for (const summary of page) {
        // Calls that end meanwhile shift the pages, so one may come twice.
        if (found.length < count && !this.#seen.has(summary.activationId) && isWanted(summary)) found.push(summary);
        this.#seen.add(summary.activationId);
      }
      if (page.length < LARGEST_PAGE) break;
    }
    return found.reverse();
  }

  /** The records, as JSON, that have appeared since the last read. */
  async next(): Promise<string[]> {
    // Only what has ended lately can be new, so a search for text need not read the older records again.
    const since = this.#filter.grep ? Math.max(this.#since ?? 0, Date.now() - LATE_MS) : this.#since;
    const page = await this.#page(0, since);
    const unseen = page.filter(({ activationId }) => !this.#seen.has(activationId)).reverse();
    this.#seen = new Set(page.map(({ activationId }) => activationId));
    if (unseen.length === LARGEST_PAGE) this.onGap();
    const texts = [];
    for (const summary of unseen) texts.push(await this.recordOf(summary));
    return texts;
  }

  async recordOf({ activationId }: ActivationView): Promise<string> {
    return (await this.#api.send({ path: ownPath("activations", activationId) })).text;
  }

  #page(skip: number, since = this.#since): Promise<ActivationView[]> {
    const { name, atVersion: version, status, grep: text } = this.#filter;
    return this.#api.json({
      path: ownPath("activations"),
      query: { name, version, status, text, by: "end", since, limit: LARGEST_PAGE, skip },
    });
  }
}

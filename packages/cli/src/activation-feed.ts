import type { ActivationView } from "@fireworks/controller";
import { type ApiClient, ownPath } from "./api-client.ts";

export const LARGEST_PAGE = 200;
/** The API cannot filter by status or text, so that is done here, on at most this many of the latest calls. */
const SEARCHED = 2000;

export interface ActivationFilter {
  name?: string | undefined;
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
  async latest(count: number): Promise<ActivationView[]> {
    const found: ActivationView[] = [];
    for (let skip = 0; found.length < count && skip < SEARCHED; skip += LARGEST_PAGE) {
      const page = await this.#page(skip);
      for (const summary of page) {
        // Calls that end meanwhile shift the pages, so one may come twice.
        const isWanted = found.length < count && !this.#seen.has(summary.activationId);
        if (isWanted && (await this.#matches(summary))) found.push(summary);
        this.#seen.add(summary.activationId);
      }
      if (page.length < LARGEST_PAGE) break;
    }
    return found.reverse();
  }

  /** The records, as JSON, that have appeared since the last read. */
  async next(): Promise<string[]> {
    const page = await this.#page(0);
    const unseen = page.filter(({ activationId }) => !this.#seen.has(activationId)).reverse();
    this.#seen = new Set(page.map(({ activationId }) => activationId));
    if (unseen.length === LARGEST_PAGE) this.onGap();
    const texts = [];
    for (const summary of unseen) {
      if (await this.#matches(summary)) texts.push(await this.recordOf(summary));
    }
    return texts;
  }

  async recordOf({ activationId }: ActivationView): Promise<string> {
    return (await this.#api.send({ path: ownPath("activations", activationId) })).text;
  }

  #page(skip: number): Promise<ActivationView[]> {
    return this.#api.json({
      path: ownPath("activations"),
      query: { name: this.#filter.name, since: this.#since, limit: LARGEST_PAGE, skip },
    });
  }

  async #matches(summary: ActivationView): Promise<boolean> {
    const { status, grep } = this.#filter;
    const endedAs = summary.statusCode === 0 ? "success" : "error";
    if (status && status !== endedAs) return false;
    if (!grep) return true;
    const { logs, response }: ActivationView = JSON.parse(await this.recordOf(summary));
    return [...logs, JSON.stringify(response.result)].some((line) => line.toLowerCase().includes(grep.toLowerCase()));
  }
}

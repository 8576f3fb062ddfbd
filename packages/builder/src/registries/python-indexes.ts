import { type Dispatcher, request } from "undici";
import type { Upstream } from "./host-config.ts";

export const PUBLIC_FILES = "https://files.pythonhosted.org/";

const PROJECT_PAGE = /^([a-z0-9][\w.-]*)\/?$/i;
const DISTRIBUTION = /([^/]+?)(-\d[^/]*?\.(?:whl|zip|tar\.\w+))(\.metadata)?$/;
const MAX_PROJECTS = 5000;

/** An address to fetch, with the host's credentials for it. */
export type Target = Upstream;

interface Listing {
  /** Links that lead to the public address of files, by their names. */
  anchors: string[];
  files: Map<string, Target>;
}

/**
 * Shows the host's Python indexes as if they were the public one. A file is found by its name alone, in its project's
 * pages, so a lock file works whichever index it was made on. Nothing is fetched that those pages do not list.
 */
export class PythonIndexes {
  readonly #indexes: Upstream[];
  readonly #dispatcher: Dispatcher;
  readonly #listings = new Map<string, Listing>();

  constructor(indexes: Upstream[], dispatcher: Dispatcher) {
    this.#indexes = indexes;
    this.#dispatcher = dispatcher;
  }

  /** A project's page, or a file that an index keeps under that page. */
  async find(path: string): Promise<string | Target | undefined> {
    const [, project] = PROJECT_PAGE.exec(path) ?? [];
    if (!project) return this.file(path);
    const { anchors } = await this.#listing(project);
    return anchors.length > 0 ? `<!DOCTYPE html>\n${anchors.join("\n")}` : undefined;
  }

  async file(path: string): Promise<Target | undefined> {
    const [, project, ending, suffix = ""] = DISTRIBUTION.exec(decodeURIComponent(path)) ?? [];
    const file = project ? (await this.#listing(project)).files.get(`${project}${ending}`) : undefined;
    return file && { ...file, url: file.url + suffix };
  }

  async #listing(given: string): Promise<Listing> {
    const project = given.toLowerCase().replace(/[-_.]+/g, "-");
    const known = this.#listings.get(project);
    if (known) return known;
    if (this.#listings.size >= MAX_PROJECTS) throw new Error(`the build asked for more than ${MAX_PROJECTS} projects`);
    const listing: Listing = { anchors: [], files: new Map() };
    for (const index of this.#indexes) await this.#addPage(listing, index, encodeURIComponent(project));
    this.#listings.set(project, listing);
    return listing;
  }

  async #addPage({ anchors, files }: Listing, index: Upstream, project: string): Promise<void> {
    const headers = { accept: "text/html", authorization: index.authorization };
    const reply = await request(`${index.url}${project}/`, { headers, dispatcher: this.#dispatcher });
    const page = await reply.body.text();
    if (reply.statusCode === 404) return;
    if (reply.statusCode !== 200) throw new Error(`the index answered ${reply.statusCode}`);
    const pageUrl = (reply.context as { history?: URL[] } | null)?.history?.at(-1) ?? `${index.url}${project}/`;

    for (const [anchor, quote, href = ""] of page.matchAll(/<a\s[^<]*?href=(["'])([^"'#]*)[^<]*<\/a>/gi)) {
      const url = new URL(href.replaceAll("&amp;", "&"), pageUrl);
      const name = url.pathname.split("/").at(-1) ?? "";
      if (files.has(decodeURIComponent(name))) continue;
      const authorization = url.origin === new URL(index.url).origin ? index.authorization : undefined;
      files.set(decodeURIComponent(name), { url: url.href, authorization });
      anchors.push(anchor.replace(`href=${quote}${href}`, () => `href=${quote}${PUBLIC_FILES}packages/${name}`));
    }
  }
}

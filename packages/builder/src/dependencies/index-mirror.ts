import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { LIMITS } from "@fireworks/core";

const PAGE = /^\/simple\/([a-z0-9][\w.-]*)\/$/i;
const FILE = /^\/files\/(\d+)\/[^/]+?(\.metadata)?$/;
const MAX_LISTED_FILES = 500_000;

/**
 * Shows the host's Python package index to a build VM, which may have no network of its own and must not learn the
 * index's password. It serves packages' pages, and the files that those list, and nothing else.
 */
export class IndexMirror implements Disposable {
  readonly #index: URL;
  readonly #authorization: string | undefined;
  readonly #files: string[] = [];
  readonly #closing = new AbortController();
  readonly #server = createServer((request, response) => {
    // pip sees the broken connection, tries again, and reports it in the build's output if it lasts.
    this.#serve(request.url ?? "", response).catch(() => response.destroy());
  });

  private constructor(indexUrl: string) {
    this.#index = new URL(indexUrl.replace(/\/?$/, "/"));
    const { username, password } = this.#index;
    const credentials = decodeURIComponent(`${username}:${password}`);
    this.#authorization = username ? `Basic ${Buffer.from(credentials).toString("base64")}` : undefined;
    this.#index.username = "";
    this.#index.password = "";
  }

  static async open(indexUrl: string): Promise<IndexMirror> {
    const mirror = new IndexMirror(indexUrl);
    await once(mirror.#server.listen(0, "127.0.0.1"), "listening");
    return mirror;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  /** Whether any release of the package comes as source. */
  async offersSource(name: string): Promise<boolean> {
    const reply = await this.#fetch(new URL(`${name.toLowerCase().replace(/[-_.]+/g, "-")}/`, this.#index));
    return reply.ok && /\.(?:tar\.gz|zip)[#"'?]/.test(await reply.text());
  }

  [Symbol.dispose](): void {
    this.#closing.abort();
    this.#server.close().closeAllConnections();
  }

  async #serve(path: string, response: ServerResponse): Promise<void> {
    const [, name] = PAGE.exec(path) ?? [];
    const [, number, suffix = ""] = FILE.exec(path) ?? [];
    const file = this.#files[Number(number)];
    if (name && this.#files.length < MAX_LISTED_FILES) {
      const reply = await this.#fetch(new URL(`${name}/`, this.#index));
      const page = reply.ok ? this.#withOwnLinks(await reply.text(), reply.url) : "";
      response.writeHead(reply.status, { "content-type": "text/html" }).end(page);
    } else if (file) {
      const reply = await this.#fetch(new URL(file + suffix));
      await pipeline(reply.ok ? (reply.body ?? []) : [], response.writeHead(reply.status));
    } else {
      response.writeHead(404).end();
    }
  }

  #withOwnLinks(page: string, pageUrl: string): string {
    return page.replace(/href=(["'])([^"'#]*)/g, (_, quote: string, href: string) => {
      const url = new URL(href.replaceAll("&amp;", "&"), pageUrl);
      const number = this.#files.length;
      this.#files.push(url.href);
      return `href=${quote}/files/${number}/${url.pathname.split("/").at(-1)}`;
    });
  }

  #fetch(url: URL): Promise<Response> {
    const authorization = url.origin === this.#index.origin ? this.#authorization : undefined;
    return fetch(url, {
      headers: { accept: "text/html", ...(authorization && { authorization }) },
      signal: AbortSignal.any([this.#closing.signal, AbortSignal.timeout(LIMITS.dependenciesMs)]),
    });
  }
}

/**
 * Fetches packages for a build, which may have no network of its own and must not learn the host's credentials.
 *
 * A build's tools ask for the public registries, or for whatever their lock files name, so nothing in a project has to
 * be rewritten. Where the host has a registry of its own, that one answers in their place.
 */
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { getCACertificates } from "node:tls";
import type { RegistryRoute } from "@fireworks/core";
import { type Dispatcher, EnvHttpProxyAgent, request as fetchFrom, interceptors } from "undici";
import { type HostConfig, PUBLIC_INDEX, PUBLIC_REGISTRY } from "./host-config.ts";
import { PUBLIC_FILES, PythonIndexes, type Target } from "./python-indexes.ts";

const YARN_REGISTRY = "https://registry.yarnpkg.com/";
const DEBIAN_MIRRORS = ["http://deb.debian.org/debian/", "http://deb.debian.org/debian-security/"];
const ASKED_HEADERS = ["accept", "accept-encoding", "range"];
const ANSWERED_HEADERS = [
  ...["content-type", "content-length", "content-encoding", "content-range"],
  ...["accept-ranges", "etag", "last-modified", "retry-after"],
];
const MAX_REDIRECTS = 8;

interface Route extends RegistryRoute {
  /** `rest` is what follows the prefix. Text is a page to answer with, and nothing means that there is no such thing. */
  resolve(rest: string): Promise<Target | string | undefined>;
}

export class Registries implements AsyncDisposable {
  readonly #config: HostConfig;
  readonly #agent: Dispatcher;
  readonly #dispatcher: Dispatcher;
  /** The longest prefix comes first. */
  readonly #routes: Route[];

  constructor(config: HostConfig) {
    this.#config = config;
    const tls = { ca: [...getCACertificates("default"), ...getCACertificates("system"), ...config.authorities] };
    this.#agent = new EnvHttpProxyAgent({ httpsProxy: config.proxy, connect: tls, requestTls: tls });
    // Credentials are not passed on to another origin.
    this.#dispatcher = this.#agent.compose(interceptors.redirect({ maxRedirections: MAX_REDIRECTS }));
    const debian = DEBIAN_MIRRORS.map((prefix) => direct(prefix));
    this.#routes = [...this.#npmRoutes(), ...this.#pythonRoutes(), ...debian];
    this.#routes.sort((one, other) => other.prefix.length - one.prefix.length);
  }

  get routes(): RegistryRoute[] {
    return this.#routes.map(({ prefix, isMirrored }) => ({ prefix, isMirrored }));
  }

  /** Never rejects: the tool that asked is told, tries again, and reports it in the build's output if it lasts. */
  async serve(address: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(address)?.href ?? "";
    const route = this.#routes.find(({ prefix }) => url.startsWith(prefix));
    try {
      const rest = url.slice(route?.prefix.length);
      const found = route && staysUnderPrefix(rest) ? await route.resolve(rest) : undefined;
      if (found === undefined) response.writeHead(404).end();
      else if (typeof found === "string") response.writeHead(200, { "content-type": "text/html" }).end(found);
      else await this.#relay(found, route?.isMirrored ? undefined : request.headers.authorization, request, response);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`The host could not reach its registry: ${(error as Error).message}`);
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#agent.destroy();
  }

  async #relay(
    target: Target,
    ownAuthorization: string | undefined,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const headers = {
      ...pick(request.headers, ASKED_HEADERS),
      authorization: ownAuthorization ?? target.authorization,
    };
    const method = request.method === "HEAD" ? "HEAD" : "GET";
    const reply = await fetchFrom(target.url, { method, headers, dispatcher: this.#dispatcher });
    await pipeline(reply.body, response.writeHead(reply.statusCode, pick(reply.headers, ANSWERED_HEADERS)));
  }

  #npmRoutes(): Route[] {
    const { registry, scopes } = this.#config;
    const own = [registry, ...scopes.values()].map(
      (upstream): Route => ({
        prefix: upstream.url,
        isMirrored: false,
        resolve: async (rest) => this.#npmTarget(rest, upstream.url === registry.url ? undefined : upstream),
      }),
    );
    const mirrored = [PUBLIC_REGISTRY, YARN_REGISTRY].map(
      (prefix): Route => ({
        prefix,
        isMirrored: registry.url !== PUBLIC_REGISTRY,
        resolve: async (rest) => this.#npmTarget(rest),
      }),
    );
    return [...mirrored, ...own];
  }

  #npmTarget(rest: string, named?: HostConfig["registry"]): Target | undefined {
    const path = decodeURIComponent(rest);
    // No package's name begins so. These are the registry's own services, where the host's account and tokens are.
    if (/^(?:$|[-_./?])/.test(path)) return undefined;
    const { url, authorization } = named ?? this.#config.scopes.get(path.split("/")[0] ?? "") ?? this.#config.registry;
    return { url: url + rest, authorization };
  }

  #pythonRoutes(): Route[] {
    const { indexes } = this.#config;
    if (indexes.length === 1 && indexes[0]?.url === PUBLIC_INDEX) return [direct(PUBLIC_INDEX), direct(PUBLIC_FILES)];
    const merged = new PythonIndexes(indexes, this.#dispatcher);
    const page = (prefix: string): Route => ({ prefix, isMirrored: false, resolve: (rest) => merged.find(rest) });
    // A lock file that was made on the host's index names its files by their addresses there.
    const origins = indexes.map(({ url }) => new URL("/", url).href);
    const files = [PUBLIC_FILES, ...origins].map(
      (prefix): Route => ({
        prefix,
        isMirrored: true,
        resolve: (rest) => merged.file(rest),
      }),
    );
    return [page(PUBLIC_INDEX), ...indexes.map(({ url }) => page(url)), ...files];
  }
}

function direct(prefix: string): Route {
  return { prefix, isMirrored: false, resolve: async (rest) => ({ url: prefix + rest, authorization: undefined }) };
}

/** A server may decode a path before it follows its `..`, or pass over a `;`, which a URL's parser does not. */
function staysUnderPrefix(rest: string): boolean {
  return !/(?:^|[/\\])\.\.(?:[/\\;?]|$)|%2[ef5]/i.test(decodeURIComponent(rest));
}

function pick(
  headers: Record<string, string | string[] | undefined>,
  names: string[],
): Record<string, string | string[]> {
  return Object.fromEntries(names.flatMap((name) => (headers[name] ? [[name, headers[name]]] : [])));
}

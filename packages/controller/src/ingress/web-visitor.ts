import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { changeHeaders, HOP_BY_HOP, type RequestHead, type ResponseHead, type Visitor } from "@fireworks/streams";
import type { FastifyReply } from "fastify";
import { activationHeaders } from "../http/replies.ts";
import { askForBody } from "../http/upgrades.ts";
import { type Mount, underPrefix } from "./prefix.ts";

const SWITCHING = 101;
const PLATFORMS_OWN = new Set(["x-fw-activation-id", "x-fw-start"]);

/** A client of this controller, as the invoker that serves it sees it. */
export class WebVisitor implements Visitor {
  readonly request: RequestHead;
  readonly incoming: Readable;
  onLeave = (): void => {};
  /** Set as soon as the call has one, which is before any invoker can take the visitor. */
  activationId = "";
  /** Resolves when the invoker is done with the visitor, or the client has left. */
  readonly released: Promise<void>;
  readonly #reply: FastifyReply;
  /** Headers that take the place of the app's own. */
  readonly #added: Record<string, string>;
  readonly #socket: Socket;
  readonly #mount: Mount | undefined;
  readonly #release = Promise.withResolvers<void>();
  #sink: ServerResponse | Socket | undefined;
  #isReleased = false;

  constructor(reply: FastifyReply, request: RequestHead, added: Record<string, string>) {
    const { raw, host, originalUrl } = reply.request;
    const { prefix, sequel } = request;
    this.request = request;
    this.released = this.#release.promise;
    this.#reply = reply;
    this.#added = added;
    this.#socket = raw.socket;
    this.incoming = sequel === "upgrade" ? raw.socket : raw;
    this.#mount = prefix ? { prefix, host, isBare: originalUrl.split("?", 1)[0] === prefix } : undefined;
    reply.raw.once("close", () => {
      if (this.#markReleased()) this.onLeave();
    });
  }

  get hasBegun(): boolean {
    return this.#sink !== undefined;
  }

  askForBody(): void {
    askForBody(this.#reply.raw);
  }

  respond(head: ResponseHead): Writable {
    const { raw } = this.#reply;
    const headers = this.#headersOf(head);
    if (head.status === SWITCHING) headers.push("Connection", "Upgrade", "Upgrade", "websocket");
    raw.writeHead(head.status, head.statusText, headers);
    this.#reply.hijack();
    // A body of unknown length may be long in coming, as events are. Any other takes the head with it, in one packet.
    if (!headers.some((name, at) => at % 2 === 0 && name.toLowerCase() === "content-length")) raw.flushHeaders();
    this.#sink = head.status === SWITCHING ? this.#socket : raw;
    return this.#sink;
  }

  finish(isWhole: boolean): void {
    if (!this.#markReleased()) return;
    if (this.#sink === this.#reply.raw && isWhole) this.#reply.raw.end();
    // What has been written still goes out first.
    else if (this.#sink) this.#socket.destroySoon();
    // The rest of a body that nobody wants is read and dropped, so that the client gets to see the response.
    if (this.request.sequel !== "nothing") this.incoming.unpipe().resume();
  }

  /** Tells whether this is the first time. */
  #markReleased(): boolean {
    if (this.#isReleased) return false;
    this.#isReleased = true;
    this.#release.resolve();
    return true;
  }

  #headersOf({ headers, startKind, timing }: ResponseHead): string[] {
    const mount = this.#mount;
    const own = changeHeaders(headers, (name, value) => {
      if (HOP_BY_HOP.has(name) || PLATFORMS_OWN.has(name) || (name !== "vary" && Object.hasOwn(this.#added, name)))
        return undefined;
      return mount ? underPrefix(name, value, mount) : value;
    });
    const added = activationHeaders({ activationId: this.activationId, startKind, timing });
    return [...Object.entries({ ...added, ...this.#added }).flat(), ...own];
  }
}

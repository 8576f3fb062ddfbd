import { once } from "node:events";
import { request } from "node:http";
import { type ClientHttp2Session, type ClientHttp2Stream, connect, type IncomingHttpHeaders } from "node:http2";
import { request as secureRequest } from "node:https";
import { isIP, type Socket } from "node:net";
import { PassThrough, type Writable } from "node:stream";
import { type ApiAddress, FwError, urlOfApi, withDeadline } from "@fireworks/core";
import type { Switchboard } from "./switchboard.ts";
import { RequestHead, type ResponseHead, type Visitor } from "./visitor.ts";
import {
  decodeHead,
  encodeHead,
  endBody,
  KEEP_ALIVE_MS,
  KEY_HEADER,
  onBodyEnd,
  openWindow,
  SESSION_OPTIONS,
  STREAMS_PROTOCOL,
} from "./wire.ts";

const ANSWER_MS = 15_000;

/** An invoker's side of wire.ts. It keeps one connection to each controller that has sent it a request. */
export class Dialer implements Disposable {
  readonly #local: Switchboard | undefined;
  /** By stream key, which stands for one controller's process. */
  readonly #sessions = new Map<string, Promise<ClientHttp2Session>>();
  readonly #open = new Set<ClientHttp2Session>();

  /** `local` is the switchboard of a controller in this process. */
  constructor(local: Switchboard | undefined) {
    this.#local = local;
  }

  /** Calls `onTaken` in the turn in which it has the visitor, or with nothing if the client has left. */
  async take<Result>(
    { api, streamKey, activationId }: { api: ApiAddress; streamKey: string; activationId: string },
    onTaken: (visitor: Visitor | undefined) => Result,
  ): Promise<Result> {
    if (streamKey === this.#local?.key) return onTaken(this.#local.take(activationId));
    let visitor: RemoteVisitor | undefined;
    try {
      visitor = await takeFrom(await this.#sessionWith(api, streamKey), activationId);
    } catch (cause) {
      const message = `The invoker cannot reach the controller at ${urlOfApi(api)}: ${(cause as Error).message}`;
      const remedy =
        "A web app's bytes go straight between them, so the controller's FW_HOST must be open to invokers.";
      throw new FwError("SERVICE_UNREACHABLE", message, { remedy, cause });
    }
    return onTaken(visitor?.hasLeft ? undefined : visitor);
  }

  [Symbol.dispose](): void {
    for (const session of this.#open) session.destroy();
  }

  #sessionWith(api: ApiAddress, key: string): Promise<ClientHttp2Session> {
    const known = this.#sessions.get(key);
    if (known) return known;
    const opening = this.#openSession(api, key);
    this.#sessions.set(key, opening);
    opening.catch(() => this.#sessions.delete(key));
    return opening;
  }

  async #openSession(api: ApiAddress, key: string): Promise<ClientHttp2Session> {
    const socket = await upgrade(api, key);
    socket.setKeepAlive(true, KEEP_ALIVE_MS);
    const session = connect(urlOfApi(api), { ...SESSION_OPTIONS, createConnection: () => socket });
    this.#open.add(session);
    session.once("close", () => {
      this.#open.delete(session);
      this.#sessions.delete(key);
    });
    // An error closes the session's streams, which is how their calls learn of it.
    session.on("error", () => {});
    session.once("connect", () => openWindow(session));
    return session;
  }
}

function upgrade({ host, port, tls }: ApiAddress, key: string): Promise<Socket> {
  const headers = { connection: "Upgrade", upgrade: STREAMS_PROTOCOL, [KEY_HEADER]: key };
  const options = { host, port, headers, servername: isIP(host) ? "" : host, agent: false };
  const asked = (tls ? secureRequest : request)(options);
  const { promise, resolve, reject } = Promise.withResolvers<Socket>();
  asked.on("error", reject);
  asked.once("response", ({ statusCode }) => asked.destroy(new Error(`it answered ${statusCode}`)));
  asked.once("upgrade", (_response, socket, early) => {
    socket.unshift(early);
    resolve(socket);
  });
  asked.end();
  const timer = setTimeout(() => asked.destroy(new Error("it did not answer")), ANSWER_MS);
  return promise.finally(() => clearTimeout(timer));
}

async function takeFrom(session: ClientHttp2Session, activationId: string): Promise<RemoteVisitor | undefined> {
  const stream = session.request({ ":method": "POST", ":path": `/take/${activationId}` });
  const taken = new Promise<RemoteVisitor | undefined>((resolve) => {
    stream.once("close", () => resolve(undefined));
    stream.once("response", (headers) => {
      if (headers[":status"] === 200) return resolve(new RemoteVisitor(session, stream, activationId, headers));
      stream.resume().end();
    });
  });
  const failed = once(stream, "error").then(([error]) => Promise.reject(error));
  return withDeadline(Promise.race([taken, failed]), ANSWER_MS, () => {
    // The next call then dials anew.
    session.destroy();
    return new Error("it did not answer");
  });
}

class RemoteVisitor implements Visitor {
  readonly request: RequestHead;
  readonly incoming = new PassThrough();
  onLeave = (): void => {};
  hasLeft = false;
  readonly #session: ClientHttp2Session;
  readonly #taken: ClientHttp2Stream;
  readonly #activationId: string;
  #response: ClientHttp2Stream | undefined;

  constructor(session: ClientHttp2Session, taken: ClientHttp2Stream, activationId: string, reply: IncomingHttpHeaders) {
    this.#session = session;
    this.#taken = taken;
    this.#activationId = activationId;
    this.request = RequestHead.parse(decodeHead(reply));
    taken.pipe(this.incoming, { end: false });
    onBodyEnd(taken, (isWhole) => {
      if (isWhole) this.incoming.end();
    });
    taken.once("close", () => this.#noteLeft());
  }

  askForBody(): void {
    this.#post("continue").end();
  }

  respond(head: ResponseHead): Writable {
    this.#response = this.#post("respond", head);
    return this.#response;
  }

  finish(isWhole: boolean): void {
    this.onLeave = () => {};
    this.#taken.unpipe(this.incoming).resume();
    const response = this.#response;
    if (!response?.writable) {
      this.#taken.end();
      return;
    }
    // The controller forgets the call when this ends, so the response must have arrived by then.
    response.once("close", () => this.#taken.end());
    endBody(response, isWhole);
  }

  #post(verb: string, head?: ResponseHead): ClientHttp2Stream {
    const headers = { ":method": "POST", ":path": `/${verb}/${this.#activationId}`, ...(head && encodeHead(head)) };
    const stream = this.#session.request(headers, { waitForTrailers: head !== undefined });
    return stream.on("error", () => this.#noteLeft()).resume();
  }

  #noteLeft(): void {
    this.hasLeft = true;
    this.onLeave();
  }
}

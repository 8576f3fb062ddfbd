import { randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import {
  constants,
  type IncomingHttpHeaders,
  performServerHandshake,
  type ServerHttp2Session,
  type ServerHttp2Stream,
} from "node:http2";
import type { Socket } from "node:net";
import { ResponseHead, type Visitor } from "./visitor.ts";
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

const SWITCHED = `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: ${STREAMS_PROTOCOL}\r\n\r\n`;
const REFUSED = "HTTP/1.1 401 Unauthorized\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

/** A visitor that an invoker on another host has taken. */
interface Line {
  visitor: Visitor;
  hasResponded: boolean;
}

/** A controller's side of wire.ts. Visitors wait here, by activation id, and each can be taken once. */
export class Switchboard implements Disposable {
  /** The password, which is new for each process. */
  readonly key = randomBytes(32).toString("hex");
  readonly #waiting = new Map<string, Visitor>();
  readonly #lines = new Map<string, Line>();
  readonly #sessions = new Set<ServerHttp2Session>();

  /** The visitor can be taken until its client leaves, or the result is disposed. */
  offer(activationId: string, visitor: Visitor): Disposable {
    const withdraw = (): void => void this.#waiting.delete(activationId);
    this.#waiting.set(activationId, visitor);
    visitor.onLeave = withdraw;
    return { [Symbol.dispose]: withdraw };
  }

  take(activationId: string): Visitor | undefined {
    const visitor = this.#waiting.get(activationId);
    this.#waiting.delete(activationId);
    return visitor;
  }

  /** Takes over the connection of a request to upgrade to `STREAMS_PROTOCOL`. */
  accept(request: IncomingMessage, socket: Socket): void {
    const given = Buffer.from(String(request.headers[KEY_HEADER]));
    const key = Buffer.from(this.key);
    if (given.length !== key.length || !timingSafeEqual(given, key)) {
      socket.write(REFUSED);
      socket.destroySoon();
      return;
    }
    socket.setKeepAlive(true, KEEP_ALIVE_MS);
    socket.write(SWITCHED, (error) => {
      if (!error) this.#openSession(socket);
    });
  }

  [Symbol.dispose](): void {
    for (const session of this.#sessions) session.destroy();
  }

  #openSession(socket: Socket): void {
    const session = performServerHandshake(socket, SESSION_OPTIONS);
    this.#sessions.add(session);
    session.once("close", () => this.#sessions.delete(session));
    // An error closes the session's streams, and each visitor is cut off then.
    session.on("error", () => {});
    session.once("connect", () => openWindow(session));
    session.on("stream", (stream, headers) => {
      stream.on("error", () => {});
      try {
        this.#serve(stream, headers);
      } catch (error) {
        stream.destroy(error as Error);
      }
    });
  }

  #serve(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void {
    const [, verb, activationId = ""] = String(headers[":path"]).split("/");
    const line = this.#lines.get(activationId);
    const taken = verb === "take" ? this.take(activationId) : undefined;
    if (taken) {
      this.#sendRequest(stream, activationId, taken);
    } else if (line && verb === "respond") {
      this.#receiveResponse(stream, line, ResponseHead.parse(decodeHead(headers)));
    } else {
      if (verb === "continue") line?.visitor.askForBody();
      stream.respond({ ":status": 204 });
      stream.resume();
    }
  }

  #sendRequest(stream: ServerHttp2Stream, activationId: string, visitor: Visitor): void {
    const line = { visitor, hasResponded: false };
    this.#lines.set(activationId, line);
    stream.once("close", () => {
      this.#lines.delete(activationId);
      if (!line.hasResponded) visitor.finish(false);
    });
    visitor.onLeave = () => stream.close(constants.NGHTTP2_CANCEL);

    const { incoming, request } = visitor;
    const endRequest = (isWhole: boolean): void => {
      incoming.unpipe(stream);
      if (stream.writable) endBody(stream, isWhole);
    };
    stream.respond({ ":status": 200, ...encodeHead(request) }, { waitForTrailers: true });
    stream.resume().once("end", () => endRequest(false));
    // A client must wait for the 101 before it sends more, so an upgrade's sequel can be read from the start.
    if (request.sequel !== "nothing") incoming.once("end", () => endRequest(true)).pipe(stream, { end: false });
  }

  #receiveResponse(stream: ServerHttp2Stream, line: Line, head: ResponseHead): void {
    if (line.hasResponded) throw new Error("A second response came for one request.");
    line.hasResponded = true;
    const sink = line.visitor.respond(head);
    // What is still on its way to a client that has left is read and dropped, so that the stream can end.
    sink.once("close", () => stream.unpipe(sink).resume());
    stream.pipe(sink, { end: false });
    onBodyEnd(stream, (isWhole) => {
      line.visitor.finish(isWhole);
      if (!stream.closed) stream.respond({ ":status": 204 });
    });
  }
}

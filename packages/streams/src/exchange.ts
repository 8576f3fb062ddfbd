import type { ClientRequest, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { FwError, type Limits, MIB } from "@fireworks/core";
import { type AppConnections, reset } from "./app-connections.ts";
import type { ResponseHead, Visitor } from "./visitor.ts";

const SWITCHING = 101;

export interface ExchangeOptions {
  connections: AppConnections;
  /** Added to the request's own. */
  headers: string[];
  /** How long the app may keep the client waiting for its response to begin. */
  timeoutMs: number;
  limits: Pick<Limits, "webBytes" | "webIdleMs" | "webLifetimeMs">;
  /** Called as the response begins. */
  describeStart(): Pick<ResponseHead, "startKind" | "timing">;
  onResponseChunk?: ((chunk: Buffer) => void) | undefined;
}

export type ExchangeEnding =
  | { how: "whole" }
  | { how: "left" }
  /** The app did not begin its response in time. */
  | { how: "overdue" }
  /** The connection to the app failed. Its agent may know why. */
  | { how: "broken"; cause: Error }
  | { how: "stopped"; error: FwError };

/** Carries one request to an app and its response back, with flow control both ways, and within the limits. */
export class Exchange {
  readonly ended: Promise<ExchangeEnding>;
  /** Set once the app has begun to answer. */
  response: IncomingMessage | undefined;
  readonly #visitor: Visitor;
  readonly #options: ExchangeOptions;
  readonly #ending = Promise.withResolvers<ExchangeEnding>();
  readonly #request: ClientRequest;
  /** After a 101. */
  #upgraded: Socket | undefined;
  #sink: Writable | undefined;
  #isBodyWanted: boolean;
  #lastMovedAt = performance.now();
  #endsAt: number;
  #whyItEnds: string;
  #timer: NodeJS.Timeout | undefined;
  #hasEnded = false;

  constructor(visitor: Visitor, options: ExchangeOptions) {
    const { request } = visitor;
    const { connections, limits } = options;
    this.#visitor = visitor;
    this.#options = options;
    this.ended = this.#ending.promise;
    this.#isBodyWanted = request.sequel === "body";
    this.#endsAt = this.#lastMovedAt + limits.webLifetimeMs;
    this.#whyItEnds = `The connection was open for ${limits.webLifetimeMs / 1000} s.`;

    this.#request = connections.send(request, [...request.headers, ...options.headers]);
    this.#request.on("error", (cause) => this.#end({ how: "broken", cause }));
    this.#request.on("response", (response) => this.#respond(response, response));
    visitor.onLeave = () => this.#end({ how: "left" });
    this.#sendSequel();
    this.#watch();
  }

  /** For a clone that is being replaced. */
  endWithin(ms: number): void {
    if (performance.now() + ms >= this.#endsAt) return;
    this.#endsAt = performance.now() + ms;
    this.#whyItEnds = `The connection was still open ${ms / 1000} s after its clone was replaced.`;
    this.#watch();
  }

  stop(error: FwError): void {
    this.#end({ how: "stopped", error });
  }

  #sendSequel(): void {
    const { sequel } = this.#visitor.request;
    const request = this.#request;
    if (sequel === "upgrade") {
      request.on("upgrade", (response, socket, early) => this.#switchProtocols(response, socket, early));
    }
    if (sequel === "nothing" || sequel === "upgrade") {
      request.end();
      return;
    }
    request.on("continue", () => {
      this.#isBodyWanted = true;
      this.#visitor.askForBody();
    });
    const { incoming } = this.#visitor;
    // The head goes with the first of the body, which saves a packet, unless that is still to come.
    setImmediate(() => {
      if (!incoming.readableDidRead && !this.#hasEnded) request.flushHeaders();
    });
    this.#carry(incoming, request, true);
  }

  #switchProtocols(response: IncomingMessage, socket: Socket, early: Buffer): void {
    this.#upgraded = socket;
    socket.on("error", (cause) => this.#end({ how: "broken", cause }));
    socket.unshift(early);
    this.#respond(response, socket);
    this.#carry(this.#visitor.incoming, socket, true);
  }

  #respond(response: IncomingMessage, body: Readable): void {
    const { describeStart, onResponseChunk } = this.#options;
    const { statusCode: status = 0, statusMessage: statusText = "", rawHeaders: headers } = response;
    try {
      if (status < 200 && !(status === SWITCHING && this.#upgraded)) throw new Error(`it has the status ${status}`);
      this.#sink = this.#visitor.respond({ status, statusText, headers, ...describeStart() });
    } catch (cause) {
      this.stop(new FwError("FUNCTION_FAILED", `The app's response is not valid: ${(cause as Error).message}`));
      return;
    }
    this.response = response;
    this.#lastMovedAt = performance.now();
    if (onResponseChunk && !this.#upgraded) body.on("data", onResponseChunk);
    body.on("error", (cause) => this.#end({ how: "broken", cause }));
    body.once("end", () => this.#end({ how: "whole" }));
    this.#carry(body, this.#sink, false);
  }

  #carry(from: Readable, to: Writable, end: boolean): void {
    const { webBytes } = this.#options.limits;
    let bytes = 0;
    from.on("data", (chunk: Buffer) => {
      this.#lastMovedAt = performance.now();
      bytes += chunk.length;
      if (bytes <= webBytes) return;
      const code = from === this.#visitor.incoming ? "TOO_LARGE" : "RESULT_TOO_LARGE";
      this.stop(new FwError(code, `The stream is larger than ${webBytes / MIB} MB.`));
    });
    from.pipe(to, { end });
  }

  /** Whether it is the app that keeps the client waiting, and not a client that is slow to send its body. */
  get #awaitsApp(): boolean {
    const awaitsBody = this.#isBodyWanted && !this.#request.writableEnded && !this.#request.writableNeedDrain;
    return !this.response && !awaitsBody;
  }

  /** Bytes that move only note the time. This looks again at the earliest moment at which a limit could be reached. */
  #watch(): void {
    clearTimeout(this.#timer);
    if (this.#hasEnded) return;
    const { timeoutMs, limits } = this.#options;
    const now = performance.now();
    const quietMs = now - this.#lastMovedAt;
    const patienceMs = this.#awaitsApp ? timeoutMs : limits.webIdleMs;
    if (now >= this.#endsAt) {
      this.stop(new FwError("CONNECTION_LIMIT", this.#whyItEnds));
    } else if (quietMs < patienceMs) {
      // Before the response the patience may change, so the next look comes no later than the shorter one allows.
      const shortestMs = this.response ? patienceMs : Math.min(timeoutMs, limits.webIdleMs);
      const waitMs = quietMs < shortestMs ? shortestMs - quietMs : Math.min(shortestMs, patienceMs - quietMs);
      this.#timer = setTimeout(() => this.#watch(), Math.min(waitMs, this.#endsAt - now));
    } else if (this.#awaitsApp) {
      this.#end({ how: "overdue" });
    } else {
      this.stop(new FwError("CONNECTION_LIMIT", `Nothing was sent either way for ${patienceMs / 1000} s.`));
    }
  }

  #end(ending: ExchangeEnding): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    clearTimeout(this.#timer);
    const isWhole = ending.how === "whole";
    const request = this.#request;
    if (this.#visitor.request.sequel !== "nothing") this.#visitor.incoming.unpipe();
    if (!isWhole) (this.#upgraded ?? this.response)?.unpipe();
    // An app may answer before it has the whole body. That connection is of no use for another request.
    if (this.#upgraded && isWhole) {
      this.#upgraded.destroy();
    } else if (!isWhole || !request.writableEnded) {
      const socket = this.#upgraded ?? request.socket;
      if (socket) reset(socket);
      else request.destroy();
    }
    this.#visitor.finish(isWhole);
    this.#ending.resolve(ending);
  }
}

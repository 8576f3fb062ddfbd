/**
 * Lets the host reach the app's own HTTP server. The agent listens, and hands each connection to that server as if it
 * had accepted it. Each request then runs as a call of its own, which the header that the host has added describes.
 */
import { once } from "node:events";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { type AddressInfo, createServer, isIPv6, type Socket } from "node:net";
import type { WebCallFacts } from "@fireworks/core";
import { leaveUnwatched } from "./connections.ts";
import { type CallOrigin, origins } from "./origin.ts";
import { CALL_HEADER } from "./overlap.ts";
import type { PendingWork } from "./pending-work.ts";
import type { SharedCalls } from "./shared-calls.ts";
import type { Outcome } from "./styles/call.ts";

// Taken now, since user code may replace them.
const { parse, stringify } = JSON;

const REQUEST_EVENTS = new Set<unknown>(["request", "checkContinue", "checkExpectation", "upgrade"]);
const BACKLOG = 4096;

export interface WebServerOptions {
  app: Server;
  address: string;
  key: string;
  calls: SharedCalls;
  work: PendingWork;
  onCall(): void;
}

type Emitter = { emit(event: string | symbol, ...args: unknown[]): boolean };

/** One request or WebSocket. */
export class WebCall implements CallOrigin {
  stage: CallOrigin["stage"] = "foreground";
  readonly activationId: string;
  readonly variables: Record<string, string>;
  isSettled = false;
  readonly #socket: Socket;
  readonly #options: WebServerOptions;
  #quietTimesAtEnd: number | undefined;

  constructor({ activationId, env }: WebCallFacts, socket: Socket, options: WebServerOptions) {
    this.activationId = activationId;
    this.variables = env;
    this.#socket = socket;
    this.#options = options;
    options.calls.begin(activationId);
  }

  get overlaps(): boolean {
    return !this.isSettled || this.#quietTimesAtEnd === this.#options.work.quietTimes;
  }

  /** With a failure, which is something that the app has thrown, the connection is closed. */
  readonly settle = (failure?: Outcome): void => {
    if (this.isSettled) return;
    const { calls, work } = this.#options;
    this.isSettled = true;
    this.#quietTimesAtEnd = work.quietTimes;
    const deadline = Number(this.variables.__OW_DEADLINE);
    calls.end(
      this.activationId,
      deadline,
      { status: failure?.status ?? "success" },
      failure && stringify(failure.value),
    );
    if (failure) this.#socket.destroy();
  };

  /** Node runs a connection's events in the context in which it was opened, which may be an earlier call's. */
  adopt(emitter: Emitter): void {
    const { emit } = emitter;
    emitter.emit = (...args) => {
      if (origins.getStore() === this) return emit.apply(emitter, args);
      return origins.run(this, () => emit.apply(emitter, args));
    };
  }
}

/** Returns the port. */
export async function serveApp(options: WebServerOptions): Promise<number> {
  const { app, address } = options;
  const hosts = new WeakSet<Socket>();
  const begun = new WeakSet<IncomingMessage>();

  const { emit } = app as Emitter;
  (app as Emitter).emit = (event, ...args) => {
    const [request, outlet] = args as [IncomingMessage, ServerResponse | Socket];
    // A listener for `checkContinue` usually emits `request` itself.
    if (!REQUEST_EVENTS.has(event) || !hosts.has(request.socket) || begun.has(request)) {
      return emit.call(app, event, ...args);
    }
    begun.add(request);
    const call = beginCall(request, outlet, options);
    if (!call) return true;
    // Once this has thrown, Node no longer knows whose error it is.
    return origins.run(call, () => {
      try {
        return emit.call(app, event, ...args);
      } catch (thrown) {
        process.nextTick(() => {
          throw thrown;
        });
        return true;
      }
    });
  };
  // The host closes idle connections. If the server did, it might do so just as a request was sent.
  app.keepAliveTimeout = 0;
  // The host has limits for an upload, which may take far longer than Node would allow.
  app.requestTimeout = 0;

  const listener = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    hosts.add(socket);
    leaveUnwatched(socket);
    app.emit("connection", socket);
  });
  await once(listener.listen({ host: address, port: 0, backlog: BACKLOG }), "listening");
  listener.unref();
  return (listener.address() as AddressInfo).port;
}

function beginCall(
  request: IncomingMessage,
  outlet: ServerResponse | Socket,
  options: WebServerOptions,
): WebCall | undefined {
  const { socket } = request;
  const facts = takeFacts(request);
  if (facts?.key !== options.key) {
    socket.destroy();
    return undefined;
  }
  options.onCall();
  describeCaller(socket, facts);
  const call = new WebCall(facts, socket, options);
  call.adopt(request);
  call.adopt(outlet);
  outlet.once("close", () => call.settle());
  return call;
}

function takeFacts({ headers, rawHeaders }: IncomingMessage): WebCallFacts | undefined {
  const text = headers[CALL_HEADER];
  delete headers[CALL_HEADER];
  // Node keeps its own count of the raw headers, so the call's id takes this one's place.
  const at = rawHeaders.lastIndexOf(CALL_HEADER);
  if (at < 0) return undefined;
  try {
    const facts: WebCallFacts = parse(String(text));
    rawHeaders.splice(at, 2, "x-fw-activation-id", facts.activationId);
    headers["x-fw-activation-id"] = facts.activationId;
    return facts;
  } catch {
    // Only a process in the guest could have sent this.
    return undefined;
  }
}

/** The host keeps each connection to one caller's address and scheme. */
function describeCaller(socket: Socket, { sourceIp, isSecure }: WebCallFacts): void {
  if (Object.hasOwn(socket, "remoteAddress")) return;
  Object.defineProperties(socket, {
    remoteAddress: { value: sourceIp, configurable: true },
    remoteFamily: { value: isIPv6(sourceIp) ? "IPv6" : "IPv4", configurable: true },
  });
  if (isSecure) Object.assign(socket, { encrypted: true });
}

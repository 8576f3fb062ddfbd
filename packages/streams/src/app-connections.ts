import { Agent, type ClientRequest, type ClientRequestArgs, request } from "node:http";
import type { Socket } from "node:net";
import { LIMITS } from "@fireworks/core";
import type { RequestHead } from "./visitor.ts";

/** The agents tell their servers never to close an idle connection, so none is closed under a new request. */
const IDLE_MS = 30_000;
/** For all callers together. Each costs the guest a descriptor and its buffers. */
const MOST_IDLE = 256;

/**
 * The connections to one clone's server. A connection serves only one caller's address and scheme, since an app reads
 * those from its socket, and may do so after the response.
 */
export class AppConnections extends Agent implements Disposable {
  readonly #connect: () => Socket;
  readonly #open = new Set<Socket>();
  /** When each became idle. */
  readonly #idle = new Map<Socket, number>();
  readonly #sweeper = setInterval(() => this.#closeIdle(), IDLE_MS).unref();

  constructor(connect: () => Socket) {
    super({ keepAlive: true, maxFreeSockets: MOST_IDLE });
    this.#connect = connect;
  }

  send({ method, target, sourceIp, isSecure }: RequestHead, headers: string[]): ClientRequest {
    const caller = `${sourceIp} ${isSecure}`;
    const maxHeaderSize = LIMITS.responseHeaderBytes;
    // Without a `servername`, Node would work one out for each request, though none has TLS.
    const options = { agent: this, host: caller, servername: "", setHost: false, maxHeaderSize };
    return request({ ...options, method, path: target, headers });
  }

  override createConnection(): Socket {
    const socket = this.#connect();
    this.#open.add(socket);
    socket.once("close", () => {
      this.#open.delete(socket);
      this.#idle.delete(socket);
    });
    return socket;
  }

  override getName({ host }: ClientRequestArgs = {}): string {
    return host ?? "";
  }

  override keepSocketAlive(socket: Socket): boolean {
    if (this.#idle.size >= MOST_IDLE) return false;
    this.#idle.set(socket, performance.now());
    return true;
  }

  override reuseSocket(socket: Socket, sent: ClientRequest): void {
    this.#idle.delete(socket);
    super.reuseSocket(socket, sent);
  }

  /** A socket that is closed in the orderly way lingers, and would keep the guest's namespace alive for minutes. */
  [Symbol.dispose](): void {
    clearInterval(this.#sweeper);
    for (const socket of this.#open) reset(socket);
  }

  #closeIdle(): void {
    for (const [socket, since] of this.#idle) {
      if (performance.now() - since >= IDLE_MS) socket.destroy();
    }
  }
}

/** Unlike an orderly close, this reaches the app though it has stopped reading. */
export function reset(socket: Socket): void {
  if (socket.destroyed) return;
  // A socket that is being shut down cannot be reset, and one that is still connecting need not be.
  if (socket.writableEnded || socket.connecting) socket.destroy();
  else socket.resetAndDestroy();
}

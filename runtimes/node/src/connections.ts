/** Knows the process's sockets: which await an answer, and which must not be in a snapshot. */
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Obstacle } from "@fireworks/core";
import { isInBackground } from "./origin.ts";
import { callers, DEEP, type Frame, placeOf } from "./watch/callers.ts";

const TURNS_TO_NOTICE_A_CLOSE = 3;
const MAX_CLOSING_ROUNDS = 5;
/** These packages open a new connection by themselves when one is lost. */
const RECONNECTING = new Set(["pg-pool", "ioredis"]);

interface SocketInternals extends Socket {
  /** The plain socket under a TLS one that was upgraded. */
  _parent?: Socket | null;
  _host?: string | null;
  _httpMessage?: unknown;
  _writeGeneric(...args: unknown[]): unknown;
}

const open = new Set<SocketInternals>();
const lastWrites = new WeakMap<Socket, { writer: Socket; bytesRead: number; inBackground: boolean }>();
const setAside = new WeakSet<Socket>();
const unwatched = new WeakSet<Socket>();
const ownedByFetch = new WeakSet<Socket>();
/** Set while a function is on its way into a snapshot. */
let watch: { root: string; openers: WeakMap<Socket, Frame[]>; fetches: Map<unknown, Socket> } | undefined;

export function watchConnections(): void {
  const track = (message: unknown): void => {
    const { socket } = message as { socket: SocketInternals };
    if (open.has(socket) || unwatched.has(socket)) return;
    open.add(socket);
    watch?.openers.set(socket, callers(DEEP));
    socket.once("close", () => open.delete(socket));
    if (isInBackground()) setSocketAside(socket);
  };
  subscribe("net.client.socket", track);
  subscribe("net.server.socket", track);
  subscribe("undici:client:connected", (message) => ownedByFetch.add((message as { socket: Socket }).socket));

  const prototype = Socket.prototype as SocketInternals;
  const write = prototype._writeGeneric;
  prototype._writeGeneric = function _writeGeneric(this: SocketInternals, ...args) {
    const socket = this._parent ?? this;
    if (open.has(socket as SocketInternals)) {
      const inBackground = isInBackground();
      lastWrites.set(socket, { writer: this, bytesRead: this.bytesRead, inBackground });
      if (!inBackground && setAside.delete(socket)) socket.ref();
    }
    return write.apply(this, args);
  };
}

/** For a connection from the host, which is no work of the function's. */
export function leaveUnwatched(socket: Socket): void {
  unwatched.add(socket);
  socket.unref();
}

/** Stops a socket from counting as work until a call writes to it. */
export function setSocketAside(socket: Socket): void {
  setAside.add(socket);
  socket.unref();
}

export function isConnection(handle: unknown): handle is Socket {
  return open.has(handle as SocketInternals);
}

/** Whether its last message has been answered, as in a database pool. HTTP clients unref their own idle sockets. */
export function isIdle(socket: Socket): boolean {
  const last = lastWrites.get(socket);
  if (!last || last.inBackground) return last !== undefined;
  if ((last.writer as SocketInternals)._httpMessage || ownedByFetch.has(last.writer)) return false;
  return last.writer.bytesRead > last.bytesRead && last.writer.writableLength + last.writer.readableLength === 0;
}

/** Notes who opens each connection, and which of `fetch`'s are in use, until the result is disposed. */
export function noteOpeners(root: string): Disposable {
  const fetches = new Map<unknown, Socket>();
  watch = { root, openers: new WeakMap(), fetches };
  const onSent = (message: unknown): void => {
    const { request, socket } = message as { request: unknown; socket: Socket };
    fetches.set(request, socket);
  };
  const onAnswered = (message: unknown): void => void fetches.delete((message as { request: unknown }).request);
  subscribe("undici:client:sendHeaders", onSent);
  subscribe("undici:request:trailers", onAnswered);
  return {
    [Symbol.dispose]() {
      watch = undefined;
      unsubscribe("undici:client:sendHeaders", onSent);
      unsubscribe("undici:request:trailers", onAnswered);
    },
  };
}

/** The open connections whose owners are not known to replace them. A clone would find them closed. */
export function lastingConnections(): Obstacle[] {
  const lasting = openConnections().filter((socket) => !isReplaceable(socket));
  return lasting.map((socket) => {
    const place = placeOf(watch?.openers.get(socket) ?? [], watch?.root ?? "");
    return { kind: "connection", subject: peerOf(socket), place };
  });
}

function isReplaceable(socket: SocketInternals): boolean {
  // The other end of a connection that a server has accepted is in this guest, and is judged for itself.
  if ("server" in socket && socket.server) return true;
  if (ownedByFetch.has(socket)) return !watch?.fetches.values().some((inUse) => inUse === socket);
  const isIdleInHttpAgent = socket.listenerCount("free") > 0 && !socket._httpMessage;
  const opener = watch?.openers.get(socket) ?? [];
  return isIdleInHttpAgent || opener.some(({ packageName }) => RECONNECTING.has(packageName ?? ""));
}

/** pg's pool marks the error of an idle client, which it drops. One that was borrowed and kept is lost for good. */
export function isHandledByPool(thrown: unknown): boolean {
  return Object.hasOwn(Object(thrown), "client");
}

function openConnections(): SocketInternals[] {
  return [...open].filter((socket) => !socket.destroyed && (socket.connecting || socket.remotePort));
}

function peerOf(socket: SocketInternals): string {
  if (socket.remotePort) return `${socket._host ?? socket.remoteAddress}:${socket.remotePort}`;
  return socket._host ?? "an address that had not answered";
}

/**
 * Closes every TCP connection, which no clone could go on with, and gives its owner time to notice, so that a pool
 * drops it. None is open when this returns, even of a client that reconnects at once.
 */
export async function closeConnections(): Promise<void> {
  for (let round = 1; ; round++) {
    const sockets = openConnections();
    for (const socket of sockets) socket.destroy();
    if (sockets.length === 0 || round === MAX_CLOSING_ROUNDS) return;
    for (let turn = 0; turn < TURNS_TO_NOTICE_A_CLOSE; turn++) await nextTurn();
  }
}

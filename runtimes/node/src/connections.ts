/** Knows the process's sockets: which await an answer, and which must not be in a snapshot. */
import { subscribe } from "node:diagnostics_channel";
import { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isInBackground } from "./origin.ts";

const TURNS_TO_NOTICE_A_CLOSE = 3;
const MAX_CLOSING_ROUNDS = 5;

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
const ownedByFetch = new WeakSet<Socket>();

export function watchConnections(): void {
  const track = (message: unknown): void => {
    const { socket } = message as { socket: SocketInternals };
    if (open.has(socket)) return;
    open.add(socket);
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

/**
 * Closes every TCP connection, which no clone could go on with, and gives its owner time to notice, so that a pool
 * drops it. Returns the peers. None is open when this returns, even of a client that reconnects at once.
 */
export async function closeConnections(): Promise<string[]> {
  const peers = new Set<string>();
  for (let round = 1; ; round++) {
    const sockets = [...open].filter((socket) => !socket.destroyed && (socket.connecting || socket.remotePort));
    for (const socket of sockets) {
      if (socket.remotePort) peers.add(`${socket._host ?? socket.remoteAddress}:${socket.remotePort}`);
      else if (round === 1) peers.add(socket._host ?? "an address that had not answered");
      socket.destroy();
    }
    if (sockets.length === 0 || round === MAX_CLOSING_ROUNDS) return [...peers];
    for (let turn = 0; turn < TURNS_TO_NOTICE_A_CLOSE; turn++) await nextTurn();
  }
}

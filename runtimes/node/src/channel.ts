import { readSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import type { AgentMessage, AgentRequest } from "@fireworks/core";

const CONTROL_FD = 3;
const WAKE_FD = 4;
const PREFIX_BYTES = 8;
export const SEED_BYTES = 64;

// Taken now, since user code may replace them.
const { parse, stringify } = JSON;
const exit = process.exit.bind(process);
const neverSignalled = new Int32Array(new SharedArrayBuffer(4));

/** The agent's side of the protocol. */
export interface Host {
  send(message: AgentMessage, body?: string): void;
  /** In one write. */
  sendAll(messages: [message: AgentMessage, body: string][]): void;
  /** Blocks the event loop until a restore, and returns the fresh random bytes. */
  awaitRestore(): Buffer;
}

/** As the host's `encodeFrame`, which cannot be used here: it calls whatever `JSON.stringify` is by then. */
function frameOf(message: AgentMessage, body: string): Buffer {
  const header = stringify(message);
  const headerBytes = Buffer.byteLength(header);
  const bodyBytes = Buffer.byteLength(body);
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + headerBytes + bodyBytes);
  frame.writeUInt32BE(headerBytes, 0);
  frame.writeUInt32BE(bodyBytes, 4);
  frame.write(header, PREFIX_BYTES);
  frame.write(body, PREFIX_BYTES + headerBytes);
  return frame;
}

export class Channel implements Host {
  readonly socket: Socket;
  readonly #seed = Buffer.alloc(SEED_BYTES);
  readonly #onRequest: (request: AgentRequest, body: string) => void;
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = PREFIX_BYTES;

  constructor(onRequest: (request: AgentRequest, body: string) => void) {
    this.#onRequest = onRequest;
    // `onread` keeps the stream machinery off the path of a call.
    const buffer = Buffer.allocUnsafeSlow(64 * 1024);
    const options = {
      fd: CONTROL_FD,
      readable: true,
      writable: false,
      onread: { buffer, callback: (length: number) => this.#receive(buffer.subarray(0, length)) },
    };
    this.socket = new Socket(options);
    this.socket.on("end", () => exit(0)).on("error", () => exit(1));
  }

  send(message: AgentMessage, body = ""): void {
    this.#write(frameOf(message, body));
  }

  sendAll(messages: [AgentMessage, string][]): void {
    this.#write(Buffer.concat(messages.map(([message, body]) => frameOf(message, body))));
  }

  #write(frame: Buffer): void {
    for (let sent = 0; sent < frame.length; ) {
      try {
        sent += writeSync(CONTROL_FD, frame, sent);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EAGAIN") exit(1);
        Atomics.wait(neverSignalled, 0, 0, 1);
      }
    }
  }

  awaitRestore(): Buffer {
    for (let filled = 0; filled < SEED_BYTES; ) {
      try {
        const length = readSync(WAKE_FD, this.#seed, filled, SEED_BYTES - filled, null);
        if (length === 0) exit(0);
        filled += length;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EINTR") throw error;
      }
    }
    return this.#seed;
  }

  /** `chunk` is overwritten by the next read, so what is kept is copied. */
  #receive(chunk: Buffer): boolean {
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) {
      this.#chunks.push(Buffer.from(chunk));
      return true;
    }
    let rest = this.#chunks.length === 0 ? chunk : Buffer.concat([...this.#chunks, chunk]);
    this.#needed = PREFIX_BYTES;
    while (rest.length >= PREFIX_BYTES) {
      const bodyStart = PREFIX_BYTES + rest.readUInt32BE(0);
      const end = bodyStart + rest.readUInt32BE(4);
      if (rest.length < end) {
        this.#needed = end;
        break;
      }
      this.#onRequest(parse(rest.toString("utf8", PREFIX_BYTES, bodyStart)), rest.toString("utf8", bodyStart, end));
      rest = rest.subarray(end);
    }
    this.#chunks = rest.length > 0 ? [Buffer.from(rest)] : [];
    this.#buffered = rest.length;
    return true;
  }
}

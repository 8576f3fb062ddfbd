import { FwError } from "./errors.ts";
import { MIB } from "./limits.ts";

/** A frame is `u32 header length, u32 body length, header (JSON), body`, big-endian. */
const PREFIX_BYTES = 8;
const MAX_HEADER_BYTES = 1 * MIB;

export interface Frame {
  header: unknown;
  body: string;
}

export function encodeFrame(header: object, body = ""): Buffer {
  const headerText = JSON.stringify(header);
  const headerBytes = Buffer.byteLength(headerText);
  const bodyBytes = Buffer.byteLength(body);
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + headerBytes + bodyBytes);
  frame.writeUInt32BE(headerBytes, 0);
  frame.writeUInt32BE(bodyBytes, 4);
  frame.write(headerText, PREFIX_BYTES);
  frame.write(body, PREFIX_BYTES + headerBytes);
  return frame;
}

/** Cuts an untrusted byte stream into frames, refusing an oversized one from its prefix alone. */
export class FrameDecoder {
  readonly #maxBodyBytes: number;
  #chunks: Buffer[] = [];
  #buffered = 0;
  #needed = PREFIX_BYTES;

  constructor(maxBodyBytes: number) {
    this.#maxBodyBytes = maxBodyBytes;
  }

  push(chunk: Buffer): Frame[] {
    this.#chunks.push(chunk);
    this.#buffered += chunk.length;
    if (this.#buffered < this.#needed) return [];

    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    const frames: Frame[] = [];
    this.#needed = PREFIX_BYTES;
    while (rest.length >= PREFIX_BYTES) {
      const headerBytes = rest.readUInt32BE(0);
      const bodyBytes = rest.readUInt32BE(4);
      if (headerBytes > MAX_HEADER_BYTES || bodyBytes > this.#maxBodyBytes) {
        throw new FwError("GUEST_PROTOCOL", "The guest sent a frame past the size limit.");
      }
      const bodyStart = PREFIX_BYTES + headerBytes;
      const end = bodyStart + bodyBytes;
      if (rest.length < end) {
        this.#needed = end;
        break;
      }
      const header = parseHeader(rest.toString("utf8", PREFIX_BYTES, bodyStart));
      frames.push({ header, body: rest.toString("utf8", bodyStart, end) });
      rest = rest.subarray(end);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#buffered = rest.length;
    return frames;
  }
}

function parseHeader(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new FwError("GUEST_PROTOCOL", "The guest sent a frame whose header is not JSON.", { cause });
  }
}

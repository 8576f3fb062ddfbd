import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import { LIMITS } from "@fireworks/core";

/** Keeps the start of a web app's response, for --record-bodies. */
export class RecordedResponse {
  readonly #chunks: Buffer[] = [];
  #bytes = 0;

  readonly add = (chunk: Buffer): void => {
    if (this.#bytes < LIMITS.recordedBodyBytes) this.#chunks.push(chunk);
    this.#bytes += chunk.length;
  };

  /** As JSON, in the form in which a function returns a response. */
  toResult({ statusCode, headers: { "set-cookie": cookies = [], ...headers } }: IncomingMessage): string {
    const content = Buffer.concat(this.#chunks, Math.min(this.#bytes, LIMITS.recordedBodyBytes));
    const isBase64Encoded = !isUtf8(content) || content.includes(0);
    const body = content.toString(isBase64Encoded ? "base64" : "utf8");
    const streamedBytes = this.#bytes > content.length ? this.#bytes : undefined;
    return JSON.stringify({ statusCode, headers, cookies, body, isBase64Encoded, streamedBytes });
  }
}

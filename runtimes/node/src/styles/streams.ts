/** Responses whose body is a stream: gathered into a result or, where the host takes parts, sent as they come. */
import { isUtf8 } from "node:buffer";
import type { Call, Outcome } from "./call.ts";

// Taken now, since user code may replace them.
const { setTimeout, clearTimeout } = globalThis;

/** A body that pauses this long is sent on. One that is all there at once keeps its Content-Length. */
const PAUSE_MS = 10;
const PART_BYTES = 256 * 1024;

export interface Head {
  statusCode: number;
  headers: Record<string, unknown>;
  cookies?: string[];
}

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  typeof (value as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === "function";

/** For a handler that returns a stream, or `{statusCode, headers, body}` with a stream as the body. */
export function streamIn(result: unknown): { head: Head; body: AsyncIterable<unknown> } | undefined {
  if (isStream(result))
    return { head: { statusCode: 200, headers: { "content-type": "text/plain; charset=utf-8" } }, body: result };
  if (!isStream((result as { body?: unknown } | undefined)?.body)) return undefined;
  const { body, ...head } = result as Partial<Head> & { body: AsyncIterable<unknown> };
  return { head: { statusCode: 200, headers: {}, ...head }, body };
}

/** Stops reading at the limit, so that an endless stream is refused quickly. */
export async function pourBody(
  head: Head,
  body: AsyncIterable<unknown> | null,
  { request, sendPart }: Call,
): Promise<Outcome> {
  const { maxResultBytes, maxStreamBytes } = request;
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  let isStreaming = false;
  function flush(): void {
    if (!isStreaming) sendPart("head", JSON.stringify(head));
    isStreaming = true;
    const content = Buffer.concat(chunks.splice(0));
    for (let at = 0; at < content.length; at += PART_BYTES)
      sendPart("chunk", content.toString("base64", at, at + PART_BYTES));
  }

  const pause = maxStreamBytes > 0 && !head.headers["content-length"] ? setTimeout(flush, PAUSE_MS) : undefined;
  try {
    for await (const given of body ?? []) {
      const chunk = given instanceof Uint8Array ? given : Buffer.from(given as string);
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > Math.max(maxResultBytes, maxStreamBytes)) return { status: "too large" };
      // As base64 in a result, it would take a third more.
      if (isStreaming || (maxStreamBytes > 0 && bytes > maxResultBytes / 2)) flush();
    }
  } finally {
    clearTimeout(pause);
  }
  if (isStreaming) return { status: "success", value: { ...head, streamedBytes: bytes } };
  const content = Buffer.concat(chunks);
  // JSON spends six bytes on a control character, so data that is full of them goes as base64 too.
  const isBase64Encoded = !isUtf8(content) || content.includes(0);
  return {
    status: "success",
    value: { ...head, body: content.toString(isBase64Encoded ? "base64" : "utf8"), isBase64Encoded },
  };
}

/** An HTTP server for an app that is a `fetch` function. */
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { logThrown } from "../failures.ts";
import { origins } from "../origin.ts";
import { type Call, failed } from "./call.ts";

export type Fetch = (request: Request, env: unknown, context: unknown) => Response | Promise<Response>;

const CONTEXT = {
  waitUntil: (work: unknown) => void Promise.resolve(work).catch(logThrown),
  passThroughOnException() {},
};

export function fetchServer(fetch: Fetch): Server {
  return createServer(async (incoming, outgoing) => {
    try {
      const response = await fetch(requestOf(incoming, outgoing), process.env, CONTEXT);
      if (typeof response?.status !== "number" || !response.headers) {
        throw new TypeError("The app must return a Response.");
      }
      await send(response, outgoing);
    } catch (thrown) {
      const { code, name } = Object(thrown) as NodeJS.ErrnoException;
      const isForClientLeaving = outgoing.destroyed && (code === "ERR_STREAM_PREMATURE_CLOSE" || name === "AbortError");
      if (!isForClientLeaving) (origins.getStore() as Partial<Call>)?.settle?.(failed("application error", thrown));
      outgoing.destroy();
    }
  });
}

function requestOf(incoming: IncomingMessage, outgoing: ServerResponse): Request {
  const { method = "GET", url, headers } = incoming;
  const leaving = new AbortController();
  outgoing.once("close", () => outgoing.writableFinished || leaving.abort());
  const isAnnounced = headers["transfer-encoding"] !== undefined || Number(headers["content-length"]) > 0;
  const hasBody = isAnnounced && method !== "GET" && method !== "HEAD";
  const scheme = headers["x-forwarded-proto"] === "https" ? "https" : "http";
  return new Request(`${scheme}://${headers.host}${url}`, {
    method,
    headers: headers as Record<string, string>,
    body: hasBody ? ReadableStream.from(incoming) : null,
    duplex: "half",
    signal: leaving.signal,
  });
}

async function send({ status, statusText, headers, body }: Response, outgoing: ServerResponse): Promise<void> {
  outgoing.statusCode = status;
  if (statusText) outgoing.statusMessage = statusText;
  for (const [name, value] of headers) outgoing.appendHeader(name, value);
  if (!body || outgoing.req.method === "HEAD") {
    outgoing.end();
    await body?.cancel();
    return;
  }

  // A body that is all there at once, as text and JSON are, is sent with its length.
  const reader = body.getReader();
  const reads = [reader.read(), reader.read()] as const;
  const [first, second] = await Promise.race([Promise.all(reads), nextTurn([])]);
  if (second?.done) {
    outgoing.end(first?.value);
    return;
  }
  outgoing.flushHeaders();
  // The app's stream may fail to cancel, and its client has gone either way.
  outgoing.once("close", () => reader.cancel().catch(logThrown));
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for (let index = 0; ; index++) {
      const { done, value } = await (reads[index] ?? reader.read());
      if (done) return;
      yield value;
    }
  }
  await pipeline(Readable.from(chunks(), { objectMode: false }), outgoing);
}

/** Lambda's global `awslambda`, with which a handler writes its response to a stream. */
import { PassThrough } from "node:stream";
import type { UserHandler } from "./call.ts";
import type { Head } from "./streams.ts";

/** Lambda's own mark, which libraries look for too. */
const STREAMING = Symbol.for("aws.lambda.runtime.handler.streaming");
const OF_RESPONSE = "response";

class ResponseStream extends PassThrough {
  prelude: Partial<Head> = {};
  contentType = "application/octet-stream";

  setContentType(type: string): void {
    this.contentType = type;
  }
}

export function installAwsLambda(): void {
  const awslambda = {
    streamifyResponse: (handler: UserHandler) => Object.assign(handler, { [STREAMING]: OF_RESPONSE }),
    HttpResponseStream: {
      from: (stream: ResponseStream, prelude: Partial<Head>) => Object.assign(stream, { prelude }),
    },
  };
  Object.assign(globalThis, { awslambda });
}

export const isStreamified = (handler: UserHandler): boolean => Reflect.get(handler, STREAMING) === OF_RESPONSE;

/** Resolves at the handler's first write, since its status and headers are known only then. */
export async function streamedResponse(run: (stream: ResponseStream) => unknown): Promise<object> {
  const stream = new ResponseStream();
  const chunks = stream[Symbol.asyncIterator]();
  const firstChunk = chunks.next();
  const handled = (async () => run(stream))();
  // A failure of the handler's then reaches whoever reads the stream.
  handled.catch((thrown) => stream.destroy(thrown instanceof Error ? thrown : new Error(String(thrown))));
  const first = await firstChunk;

  async function* body(): AsyncGenerator<unknown> {
    if (!first.done) yield first.value;
    yield* chunks;
    // The call lasts as long as its handler, which may work on after the end of its response.
    await handled;
  }
  const { statusCode = 200, headers, cookies } = stream.prelude;
  const hasType = Object.keys(headers ?? {}).some((name) => name.toLowerCase() === "content-type");
  const usualType = hasType ? {} : { "content-type": stream.contentType };
  return { statusCode: Number(statusCode), headers: { ...usualType, ...headers }, cookies, body: body() };
}

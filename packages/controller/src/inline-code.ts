/** Code inside an action's JSON, as OpenWhisk's clients send it and read it. */
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Readable } from "node:stream";
import { Worker } from "node:worker_threads";
import { type Failure, FwError, giveWayNowAndThen, stringifyOutline } from "@fireworks/core";

const BASE64 = /^[A-Za-z0-9+/\r\n]*={0,2}\s*$/;
const ZIP_IN_BASE64 = /^UEs[DF]/;
const GZIP_IN_BASE64 = /^H4sI/;
const SPLIT_MS = 120_000;

/** OpenWhisk's clients send a zip as base64 without saying so. */
export function decodeInlineCode(code: string, binary: boolean | undefined): Buffer {
  const isBase64 = BASE64.test(code);
  if (binary && !isBase64) throw new FwError("BAD_REQUEST", "exec.binary is set, but exec.code is not base64.");
  const isArchive = isBase64 && (ZIP_IN_BASE64.test(code) || GZIP_IN_BASE64.test(code));
  return Buffer.from(code, isArchive || binary ? "base64" : "utf8");
}

export interface SplitAction {
  /** The action, with only the start of its code. */
  json: string;
  code: Uint8Array | undefined;
}

/** Each step with 100 MB of base64 takes a tenth of a second, so a thread of its own does them all. */
export async function splitLargeAction(chunks: Buffer[], maxDepth: number, maxChars: number): Promise<SplitAction> {
  await using worker = new Worker(new URL("./inline-code-worker.ts", import.meta.url), {
    workerData: { maxDepth, maxChars },
  });
  const answered = once(worker, "message", { signal: AbortSignal.timeout(SPLIT_MS) });
  // A failure is thrown below. Until then it must not count as unhandled.
  answered.catch(() => {});
  for (const [index, chunk] of chunks.splice(0).entries()) {
    await giveWayNowAndThen(index, "");
    // A chunk may be a small view of a large buffer, all of which would be sent.
    const copy = new Uint8Array(chunk);
    worker.postMessage(copy, [copy.buffer]);
  }
  worker.postMessage(null);
  const [answer] = (await answered) as [SplitAction | { failure: Failure }];
  if ("failure" in answer) throw FwError.fromFailure(answer.failure);
  return answer;
}

/** The action's JSON, with its code written into it a piece at a time. */
export async function* actionWithCode(
  action: { exec: { binary: boolean } },
  code: AsyncIterable<Buffer>,
): AsyncGenerator<string> {
  const standIn = randomUUID();
  const [before = "", after = ""] = stringifyOutline({ ...action, exec: { ...action.exec, code: standIn } }).split(
    standIn,
  );
  yield before;
  const pieces = Readable.from(code, { objectMode: false }).setEncoding(action.exec.binary ? "base64" : "utf8");
  for await (const piece of pieces) yield JSON.stringify(piece).slice(1, -1);
  yield after;
}

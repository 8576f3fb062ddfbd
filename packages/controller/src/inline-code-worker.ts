/** The thread of `splitLargeAction`. It is sent the body in chunks, and then null. */
import { parentPort, workerData } from "node:worker_threads";
import { decodeText, FwError, isJsonObject, KIB, MIB, parseExactJson } from "@fireworks/core";
import { decodeInlineCode, type SplitAction } from "./inline-code.ts";

/** Enough to tell the code's language by. */
const KEPT_CODE_CHARS = 64 * KIB;

const { maxDepth, maxChars } = workerData as { maxDepth: number; maxChars: number };
const chunks: Uint8Array[] = [];

function split(body: Buffer): SplitAction {
  const action = parseExactJson(decodeText(body), "The body", maxDepth);
  const exec = isJsonObject(action) && isJsonObject(action.exec) ? action.exec : {};
  let code: Uint8Array | undefined;
  if (typeof exec.code === "string" && exec.upload === undefined) {
    // The copy has a buffer of its own, which can be handed over.
    code = new Uint8Array(decodeInlineCode(exec.code, exec.binary === true));
    exec.code = exec.code.slice(0, KEPT_CODE_CHARS);
  }
  const json = JSON.stringify(action);
  if (json.length <= maxChars) return { json, code };
  throw new FwError("TOO_LARGE", `Without its code, the action is larger than ${Math.floor(maxChars / MIB)} MB.`);
}

parentPort?.on("message", (chunk: Uint8Array | null) => {
  if (chunk) {
    chunks.push(chunk);
    return;
  }
  try {
    const answer = split(Buffer.concat(chunks.splice(0)));
    parentPort?.postMessage(answer, answer.code ? [answer.code.buffer as ArrayBuffer] : []);
  } catch (error) {
    parentPort?.postMessage({ failure: FwError.from(error).toFailure() });
  }
});

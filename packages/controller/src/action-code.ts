import { type CodeRef, FwError, MIB } from "@fireworks/core";
import type { CodeStore } from "@fireworks/store";
import type { ActionUpdate } from "./action-definition.ts";

const BASE64 = /^[A-Za-z0-9+/\r\n]*={0,2}\s*$/;
const ZIP_IN_BASE64 = /^UEs[DF]/;
const GZIP_IN_BASE64 = /^H4sI/;

/** Stores the code that an update brings, if any. OpenWhisk's clients send a zip as base64 without saying so. */
export async function storeCode(
  store: CodeStore,
  exec: ActionUpdate["exec"],
  maxBytes: number,
): Promise<CodeRef | undefined> {
  if (exec?.code === undefined) return undefined;
  const isBase64 = BASE64.test(exec.code);
  if (exec.binary && !isBase64) throw new FwError("BAD_REQUEST", "exec.binary is set, but exec.code is not base64.");
  const isZip = isBase64 && ZIP_IN_BASE64.test(exec.code);
  if (isBase64 && GZIP_IN_BASE64.test(exec.code)) throw new FwError("BAD_ARCHIVE", "The code is gzip, not a zip.");

  const code = Buffer.from(exec.code, isZip || exec.binary ? "base64" : "utf8");
  if (code.length === 0) throw new FwError("BAD_SOURCE", `${exec.fileName ?? "The code"} is empty.`);
  if (code.length > maxBytes) {
    throw new FwError("TOO_LARGE", `The code is larger than ${maxBytes / MIB} MB.`);
  }
  if (!isZip && exec.fileName?.includes("/")) {
    throw new FwError("BAD_REQUEST", "exec.fileName of a single file must not name a folder.");
  }
  return { sha256: await store.put(code), format: isZip ? "zip" : "file", fileName: exec.fileName };
}

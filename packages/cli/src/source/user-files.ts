import { closeSync, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { FwError, KIB } from "@fireworks/core";
import { formatBytes } from "../format.ts";

const CHUNK_BYTES = 256 * KIB;
const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EACCES: "permission is denied",
  EISDIR: "it is a folder",
};

export function unreadable(path: string, cause: unknown): FwError {
  if (cause instanceof FwError) return cause;
  const { code = "", message } = cause as NodeJS.ErrnoException;
  return new FwError("BAD_REQUEST", `Cannot read ${path}: ${REASONS[code] ?? message}.`, {
    remedy: "Check the path.",
    cause,
  });
}

/** Counts as it reads, since a pipe such as /dev/stdin has no size to check first. */
export function readUserFile(path: string, limitBytes: number): Buffer {
  try {
    using undo = new DisposableStack();
    const file = undo.adopt(openSync(path, "r"), closeSync);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= limitBytes; ) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const bytes = readSync(file, chunk);
      if (bytes === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, bytes));
      total += bytes;
    }
    throw new FwError("TOO_LARGE", `${path} is larger than ${formatBytes(limitBytes)}.`);
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** Reads UTF-8, or the UTF-16 that PowerShell writes, and refuses bytes that are no text. */
export function readTextFile(path: string, limitBytes: number): string {
  const bytes = readUserFile(path, limitBytes);
  // Every command loads this module, and few read a file, so the decoder is loaded on first use. That takes `require`,
  // since the parsers of flags call this and cannot wait.
  const require = createRequire(import.meta.url);
  const { decodeFile }: typeof import("@fireworks/core/decode-file") = require("@fireworks/core/decode-file");
  try {
    return decodeFile(bytes, { fatal: true });
  } catch (cause) {
    throw new FwError("BAD_REQUEST", `${path} is not UTF-8 text.`, { remedy: "Save it as UTF-8.", cause });
  }
}

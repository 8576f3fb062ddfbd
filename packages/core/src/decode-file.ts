/** Apart from the package's index, since most commands read no file. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/**
 * The text of a file as people save it: UTF-8, or whatever its byte order mark names, as in the UTF-16 that PowerShell
 * writes. The mark is dropped. With `fatal`, bytes that are no text throw a TypeError, and otherwise become U+FFFD.
 */
export function decodeFile(bytes: Uint8Array, options: { fatal?: boolean } = {}): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", options).decode(bytes);
}

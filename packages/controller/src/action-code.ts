/** A function's source comes inside its action, as in OpenWhisk, or ahead of it as an upload, which streams. */
import { CodeRef, FwError, MIB } from "@fireworks/core";
import type { Store } from "@fireworks/store";
import type { ActionUpdate } from "./action-definition.ts";

type Exec = NonNullable<ActionUpdate["exec"]>;
type Stores = Pick<Store, "code" | "sealer">;
type StoredCode = Pick<CodeRef, "sha256" | "format">;

const BASE64 = /^[A-Za-z0-9+/\r\n]*={0,2}\s*$/;
const ZIP_IN_BASE64 = /^UEs[DF]/;
const GZIP_IN_BASE64 = /^H4sI/;
const ZIP_SIGNATURES = ["504b0304", "504b0506"];
const GZIP_SIGNATURE = "1f8b08";
const SIGNATURE_BYTES = 4;
/** Well within the time for which the store keeps code that no version uses. */
const UPLOAD_MS = 3_600_000;

const uploadLabel = (namespace: string): string => `upload of ${namespace}`;

/** Returns a ticket for `exec.upload`. It is sealed, since with a bare SHA-256 a tenant could name another's code. */
export async function storeUpload(
  store: Stores,
  namespace: string,
  content: AsyncIterable<Buffer>,
  maxBytes: number,
): Promise<string> {
  const stored = await storeChecked(store, content, maxBytes, "The code");
  const ticket = JSON.stringify({ ...stored, expires: Date.now() + UPLOAD_MS });
  return store.sealer.seal(uploadLabel(namespace), ticket).toString("base64url");
}

/** The code that an update brings, if any. */
export async function codeOfUpdate(
  store: Stores,
  namespace: string,
  exec: Exec | undefined,
  maxBytes: number,
): Promise<CodeRef | undefined> {
  let stored: StoredCode;
  if (exec?.upload !== undefined) stored = openTicket(store, namespace, exec.upload);
  else if (exec?.code !== undefined) stored = await storeInline(store, exec, exec.code, maxBytes);
  else return undefined;

  if (stored.format === "file" && (exec.fileName?.includes("/") || exec.folder)) {
    throw new FwError("BAD_REQUEST", "exec.fileName of a single file must not name a folder.");
  }
  return { sha256: stored.sha256, format: stored.format, fileName: exec.fileName, folder: exec.folder };
}

function openTicket({ sealer }: Stores, namespace: string, ticket: string): StoredCode {
  const refusal = new FwError("BAD_REQUEST", "exec.upload names no upload of this namespace from the last hour.");
  let text: string;
  try {
    text = sealer.open(uploadLabel(namespace), Buffer.from(ticket, "base64url"));
  } catch {
    // The sealer would blame the installation's key.
    throw refusal;
  }
  const { expires, ...stored } = JSON.parse(text);
  if (Date.now() > expires) throw refusal;
  return CodeRef.parse(stored);
}

/** OpenWhisk's clients send a zip as base64 without saying so. */
function storeInline(store: Stores, { binary, fileName }: Exec, code: string, maxBytes: number): Promise<StoredCode> {
  const isBase64 = BASE64.test(code);
  if (binary && !isBase64) throw new FwError("BAD_REQUEST", "exec.binary is set, but exec.code is not base64.");
  const isArchive = isBase64 && (ZIP_IN_BASE64.test(code) || GZIP_IN_BASE64.test(code));
  const bytes = Buffer.from(code, isArchive || binary ? "base64" : "utf8");
  return storeChecked(store, [bytes], maxBytes, fileName ?? "The code");
}

async function storeChecked(
  store: Stores,
  content: Iterable<Buffer> | AsyncIterable<Buffer>,
  maxBytes: number,
  shownName: string,
): Promise<StoredCode> {
  let signature = "";
  async function* checked(): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of content) {
      if (bytes < SIGNATURE_BYTES) signature += chunk.toString("hex", 0, SIGNATURE_BYTES - bytes);
      bytes += chunk.length;
      if (signature.startsWith(GZIP_SIGNATURE)) throw new FwError("BAD_ARCHIVE", "The code is gzip, not a zip.");
      if (bytes > maxBytes) throw new FwError("TOO_LARGE", `The code is larger than ${maxBytes / MIB} MB.`);
      yield chunk;
    }
    if (bytes === 0) throw new FwError("BAD_SOURCE", `${shownName} is empty.`);
  }
  const sha256 = await store.code.put(checked());
  return { sha256, format: ZIP_SIGNATURES.includes(signature) ? "zip" : "file" };
}

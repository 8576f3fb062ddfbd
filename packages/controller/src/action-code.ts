/** A function's source comes inside its action, as in OpenWhisk, or ahead of it as an upload, which streams. */
import { CodeRef, FwError, MIB } from "@fireworks/core";
import type { Sealer } from "@fireworks/store";
import type { ActionUpdate } from "./action-definition.ts";
import type { CodeQuota } from "./code-quota.ts";
import { decodeInlineCode } from "./inline-code.ts";

type Exec = NonNullable<ActionUpdate["exec"]>;
type StoredCode = Pick<CodeRef, "sha256" | "format">;
type Content = Iterable<Buffer> | AsyncIterable<Buffer>;

const ZIP_SIGNATURES = ["504b0304", "504b0506"];
const GZIP_SIGNATURE = "1f8b08";
const SIGNATURE_BYTES = 4;
/** Well within the time for which the store keeps code that no version uses. */
const UPLOAD_MS = 3_600_000;

const uploadLabel = (namespace: string): string => `upload of ${namespace}`;

/** So that no step with the whole of it holds up other callers. */
export function* inPieces({ buffer, byteOffset, length }: Uint8Array): Generator<Buffer> {
  for (let at = 0; at < length; at += MIB) yield Buffer.from(buffer, byteOffset + at, Math.min(MIB, length - at));
}

export class ActionCode {
  readonly #sealer: Sealer;
  readonly #quota: CodeQuota;
  readonly #maxBytes: number;

  constructor(sealer: Sealer, quota: CodeQuota, maxBytes: number) {
    this.#sealer = sealer;
    this.#quota = quota;
    this.#maxBytes = maxBytes;
  }

  /** Returns a ticket for `exec.upload`. It is sealed, since with a bare SHA-256 a tenant could name another's code. */
  async upload(namespace: string, content: Content): Promise<string> {
    const stored = await this.#storeChecked(namespace, content, "The code");
    const ticket = JSON.stringify({ ...stored, expires: Date.now() + UPLOAD_MS });
    return this.#sealer.seal(uploadLabel(namespace), ticket).toString("base64url");
  }

  /** The code that an update brings, if any. */
  async ofUpdate(namespace: string, exec: Exec | undefined): Promise<CodeRef | undefined> {
    const stored = exec && (await this.#storedCodeOf(namespace, exec));
    if (!exec || !stored) return undefined;
    if (stored.format === "file" && (exec.fileName?.includes("/") || exec.folder)) {
      throw new FwError("BAD_REQUEST", "exec.fileName of a single file must not name a folder.");
    }
    return { sha256: stored.sha256, format: stored.format, fileName: exec.fileName, folder: exec.folder };
  }

  async #storedCodeOf(namespace: string, { upload, code, binary, fileName }: Exec): Promise<StoredCode | undefined> {
    if (upload !== undefined) return this.#openTicket(namespace, upload);
    if (code === undefined) return undefined;
    return this.#storeChecked(namespace, inPieces(decodeInlineCode(code, binary)), fileName ?? "The code");
  }

  #openTicket(namespace: string, ticket: string): StoredCode {
    const refusal = new FwError("BAD_REQUEST", "exec.upload names no upload of this namespace from the last hour.");
    let text: string;
    try {
      text = this.#sealer.open(uploadLabel(namespace), Buffer.from(ticket, "base64url"));
    } catch {
      // The sealer would blame the installation's key.
      throw refusal;
    }
    const { expires, ...stored } = JSON.parse(text);
    if (Date.now() > expires) throw refusal;
    return CodeRef.parse(stored);
  }

  async #storeChecked(namespace: string, content: Content, shownName: string): Promise<StoredCode> {
    const maxBytes = this.#maxBytes;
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
    const sha256 = await this.#quota.put(namespace, checked());
    return { sha256, format: ZIP_SIGNATURES.includes(signature) ? "zip" : "file" };
  }
}

import { timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { FwError } from "@fireworks/core";
import type { Namespace } from "@fireworks/store";

/** The keys that this controller accepts. */
export class Keyring {
  onChange = (): void => {};
  readonly #byKeyId = new Map<string, { name: string; key: Buffer }>();
  readonly #byName = new Map<string, string>();

  replace(namespaces: Namespace[]): void {
    this.#byKeyId.clear();
    this.#byName.clear();
    for (const { name, key } of namespaces) {
      this.#byKeyId.set(keyIdOf(key), { name, key: Buffer.from(key) });
      this.#byName.set(name, key);
    }
    this.onChange();
  }

  get names(): string[] {
    return [...this.#byName.keys()];
  }

  has(namespace: string): boolean {
    return this.#byName.has(namespace);
  }

  keyOf(namespace: string): string {
    const key = this.#byName.get(namespace);
    if (!key) throw new FwError("NOT_FOUND", `There is no namespace named "${namespace}".`);
    return key;
  }

  /** The namespace whose key an Authorization header holds, as Bearer or as Basic. */
  identify(authorization: string | undefined): string | undefined {
    const [, scheme, credentials = ""] = /^(bearer|basic) +(\S+)$/i.exec(authorization ?? "") ?? [];
    const given = Buffer.from(credentials, scheme?.toLowerCase() === "basic" ? "base64" : "utf8");
    // The id and the length are no secret. The rest is compared in constant time.
    const known = this.#byKeyId.get(keyIdOf(given.toString()));
    return known?.key.length === given.length && timingSafeEqual(known.key, given) ? known.name : undefined;
  }

  /** For a signature, which names a key by its id alone. */
  find(keyId: string): { namespace: string; secret: string } | undefined {
    const known = this.#byKeyId.get(keyId);
    return known && { namespace: known.name, secret: known.key.toString("utf8", keyId.length + 1) };
  }

  /** Leaves out each header that holds a key, so that none reaches a function. */
  withoutKeys(headers: IncomingHttpHeaders): IncomingHttpHeaders {
    return Object.fromEntries(Object.entries(headers).filter(([, value]) => !this.holdsKey(String(value))));
  }

  /** Whether the text has a key in it, as it is or in base64. */
  holdsKey(value: string): boolean {
    return (
      value.length >= KEY_LENGTH &&
      value.matchAll(KEY_OR_BASE64).some(([text]) => {
        const found = text.replace(/%3A/i, ":");
        return this.identify(`${found.includes(":") ? "Bearer" : "Basic"} ${found}`);
      })
    );
  }
}

/** A key is a UUID, a colon and 64 hexadecimal digits. */
const KEY_LENGTH = 101;
/** Text that may be a key: as it is, with its colon percent-encoded, or in base64. */
const KEY_OR_BASE64 = /[0-9a-f-]{36}(?::|%3[Aa])[0-9a-f]{64}|[A-Za-z0-9+/]{135}=?/g;

const keyIdOf = (key: string): string => key.split(":", 1)[0] as string;

export function unauthorized(authorization: string | undefined): FwError {
  return new FwError("UNAUTHORIZED", authorization ? "The key is not valid." : "The request has no key.");
}

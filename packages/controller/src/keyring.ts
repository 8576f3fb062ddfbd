import { timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { FwError } from "@fireworks/core";
import type { Namespace, Sealer } from "@fireworks/store";
import type { Access } from "./access.ts";
import type { Entities, FullName } from "./entities/schemas.ts";

export const narrowKeyLabel = ({ namespace, name }: FullName): string => `key ${name} of ${namespace}`;

/** The keys that this controller accepts. */
export class Keyring {
  onChange = (): void => {};
  readonly #sealer: Sealer;
  #byKeyId = new Map<string, { access: Access; key: Buffer }>();
  /** Each namespace's own key. */
  #byName = new Map<string, string>();

  constructor(sealer: Sealer) {
    this.#sealer = sealer;
  }

  replace(namespaces: Namespace[], narrowKeys: Entities["key"][]): void {
    this.#byName = new Map(namespaces.map(({ name, key }) => [name, key]));
    this.replaceNarrowKeys(narrowKeys);
    this.onChange();
  }

  replaceNarrowKeys(narrowKeys: Entities["key"][]): void {
    const known = this.#byKeyId;
    this.#byKeyId = new Map();
    for (const [namespace, key] of this.#byName) {
      const keyId = keyIdOf(key);
      this.#byKeyId.set(keyId, { access: { namespace, keyId, scope: "owner" }, key: Buffer.from(key) });
    }
    for (const stored of narrowKeys.filter(({ namespace }) => this.has(namespace))) {
      const { namespace, name: keyId, scope } = stored;
      // A key never changes, so each is decrypted only once.
      const key = known.get(keyId)?.key ?? this.#open(stored);
      this.#byKeyId.set(keyId, { access: { namespace, keyId, scope, function: stored.function }, key });
    }
  }

  #open(stored: Entities["key"]): Buffer {
    return Buffer.from(this.#sealer.open(narrowKeyLabel(stored), Buffer.from(stored.sealed, "base64")));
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

  /** What the key may do that an Authorization header holds, as Bearer or as Basic. */
  identify(authorization: string | undefined): Access | undefined {
    const [, scheme, credentials = ""] = /^(bearer|basic) +(\S+)$/i.exec(authorization ?? "") ?? [];
    const given = Buffer.from(credentials, scheme?.toLowerCase() === "basic" ? "base64" : "utf8");
    // The id and the length are no secret. The rest is compared in constant time.
    const known = this.#byKeyId.get(keyIdOf(given.toString()));
    return known?.key.length === given.length && timingSafeEqual(known.key, given) ? known.access : undefined;
  }

  /** For a signature, which names a key by its id alone. */
  find(keyId: string): { access: Access; secret: string } | undefined {
    const known = this.#byKeyId.get(keyId);
    return known && { access: known.access, secret: known.key.toString("utf8", keyId.length + 1) };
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

export const keyIdOf = (key: string): string => key.split(":", 1)[0] as string;

export function unauthorized(authorization: string | undefined): FwError {
  return new FwError("UNAUTHORIZED", authorization ? "The key is not valid." : "The request has no key.");
}

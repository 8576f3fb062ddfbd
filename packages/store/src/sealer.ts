import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError } from "@fireworks/core";
import { writeDurably } from "./durable-file.ts";

const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

const PROOF = "check value";

export const keyFileIn = (home: string): string => join(home, "secrets.key");

/** Encrypts values at rest. The label is authenticated, so a value copied under another name does not open. */
export class Sealer {
  readonly #key: Buffer;
  readonly #keyPath: string;

  private constructor(key: Buffer, keyPath: string) {
    this.#key = key;
    this.#keyPath = keyPath;
  }

  /** A missing key is made anew only if nothing was sealed with the old one. */
  static async load(keyPath: string, hasSealedValues: boolean): Promise<Sealer> {
    if (!existsSync(keyPath)) {
      if (hasSealedValues) throw keyFault(keyPath, "is missing");
      await writeDurably(keyPath, randomBytes(KEY_BYTES));
    }
    const key = await readFile(keyPath);
    if (key.length !== KEY_BYTES) throw keyFault(keyPath, "is damaged");
    return new Sealer(key, keyPath);
  }

  /** Text that only this key can `verify`. */
  proof(): string {
    return this.seal(PROOF, "").toString("base64");
  }

  verify(proof: string, of: string): void {
    try {
      this.open(PROOF, Buffer.from(proof, "base64"));
    } catch {
      // The error from `open` speaks of a stored value, and this one names what the key was meant for.
      throw keyFault(this.#keyPath, `is not the key of ${of}`);
    }
  }

  seal(label: string, value: string): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce).setAAD(Buffer.from(label));
    return Buffer.concat([nonce, cipher.update(value, "utf8"), cipher.final(), cipher.getAuthTag()]);
  }

  open(label: string, sealed: Uint8Array): string {
    try {
      const decipher = createDecipheriv(CIPHER, this.#key, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(label)).setAuthTag(sealed.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch {
      // The cipher says only that authentication failed, which tells the operator nothing.
      throw keyFault(this.#keyPath, `does not open the stored ${label}`);
    }
  }
}

function keyFault(keyPath: string, fault: string): FwError {
  return new FwError("BAD_SETTING", `The encryption key ${keyPath} ${fault}.`, {
    remedy: "Copy that file from the host that made the data, or from its backup.",
  });
}

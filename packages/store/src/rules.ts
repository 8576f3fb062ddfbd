/** What every store does alike. */
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { FwError } from "@fireworks/core";
import type { Release } from "./records.ts";

const KEY_SECRET_BYTES = 32;

export const newKey = (): string => `${randomUUID()}:${randomBytes(KEY_SECRET_BYTES).toString("hex")}`;

export const keyLabel = (namespace: string): string => `key of ${namespace}`;
export const secretLabel = (namespace: string, name: string): string => `secret ${namespace}/${name}`;

export const missingSecret = (name: string): FwError =>
  new FwError("SECRET_MISSING", `The secret ${name} is not set.`, {
    remedy: `Store it with \`fw secret set ${name}\`.`,
  });

/** The version that a live one replaced stays, however old, so that one rollback is always possible. */
export const neededWith = ({ version, replaces }: Release): string[] =>
  replaces ? [version.id, replaces] : [version.id];

/** The ids of the versions that a function loses when it gets another. `kept` is newest first, and includes that one. */
export function versionsToDrop(kept: string[], spared: string[], versionsKept: number): string[] {
  const isNeeded = (id: string): boolean => spared.includes(id);
  const needed = kept.filter(isNeeded);
  const others = kept.filter((id) => !isNeeded(id));
  return [...needed, ...others].slice(versionsKept);
}

/** Passes stored code on, and throws if it proves to be missing or damaged. */
export async function* checkedCode(sha256: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  let isMissing = true;
  for await (const chunk of chunks) {
    isMissing = false;
    hash.update(chunk);
    yield chunk;
  }
  if (hash.digest("hex") === sha256) return;
  throw new FwError("INTERNAL", `The stored code ${sha256} is ${isMissing ? "missing" : "damaged"}.`, {
    remedy: "Deploy the function again, with --reinstall.",
  });
}

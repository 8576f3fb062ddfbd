import { createHash } from "node:crypto";

const LONGEST = 200;

/** Makes a valid name of a file's or folder's. If letters are lost, a hash keeps it apart from its neighbours. */
export function defaultName(given: string): string {
  const unaccented = given.normalize("NFKD").replace(/\p{M}/gu, "");
  const name = unaccented.replace(/[^\w@ .-]+/g, "-").replace(/^\W+|[ -]+$/g, "");
  if (name && name.length <= LONGEST && !/(?!\w)[\p{L}\p{N}\p{So}]/u.test(unaccented)) return name;
  const hash = createHash("sha256").update(given.normalize()).digest("hex").slice(0, 8);
  return `${name.slice(0, LONGEST) || "function"}-${hash}`;
}

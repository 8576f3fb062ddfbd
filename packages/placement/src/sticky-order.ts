import { crc32 } from "node:zlib";

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/**
 * OpenWhisk's walk over the invokers: from a home that the function's name decides, in steps that are coprime with
 * their number, so that it meets each once. Returns the first that is accepted.
 */
export function firstInStickyOrder<Item>(
  items: Item[],
  key: string,
  accepts: (item: Item) => boolean,
): Item | undefined {
  const { length } = items;
  const hash = crc32(key);
  let step = 1 + (Math.floor(hash / length) % length);
  while (length > 0 && gcd(step, length) !== 1) step++;
  const home = hash % length;
  for (let taken = 0; taken < length; taken++) {
    const item = items[(home + taken * step) % length] as Item;
    if (accepts(item)) return item;
  }
  return undefined;
}

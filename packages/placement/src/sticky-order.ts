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
  for (let taken = 0, index = hash % length; taken < length; taken++, index = (index + step) % length) {
    if (accepts(items[index] as Item)) return items[index];
  }
  return undefined;
}

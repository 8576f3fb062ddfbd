/**
 * Keeps the key across a reload, in this tab alone.
 *
 * Functions serve pages on this origin, and one that is opened in this tab can read its session storage. So that holds
 * the key under a random mask, which is in the state of the console's own history entries, where no other page can look.
 * Signing out removes the stored half, and the masks that are left in the history are then worth nothing.
 */
const ITEM = "fireworks.key";

let mask: number[] | undefined = history.state?.mask;

const masked = (codes: number[], by: number[]): number[] => codes.map((code, index) => code ^ (by[index] ?? 0));

export function savedKey(): string | undefined {
  const stored = sessionStorage.getItem(ITEM);
  const [tag, ...codes] = stored?.split(",").map(Number) ?? [];
  // An entry from before the last sign-in has another mask.
  if (!mask || tag !== mask[0]) return undefined;
  return String.fromCharCode(...masked(codes, mask.slice(1)));
}

export function saveKey(key: string): void {
  const codes = key.split("").map((letter) => letter.charCodeAt(0));
  const [tag = 0] = crypto.getRandomValues(new Uint32Array(1));
  mask = [tag, ...crypto.getRandomValues(new Uint16Array(codes.length))];
  sessionStorage.setItem(ITEM, String([tag, ...masked(codes, mask.slice(1))]));
  markHistoryEntry();
}

export function forgetKey(): void {
  mask = undefined;
  sessionStorage.removeItem(ITEM);
  markHistoryEntry();
}

/** For each entry that is visited. With `hash`, the entry gets that address too. */
export function markHistoryEntry(hash?: string): void {
  history.replaceState({ mask }, "", hash);
}

/** These describe one connection, and so go no further than it. */
export const HOP_BY_HOP: ReadonlySet<string> = new Set([
  "connection",
  "keep-alive",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);

/** Copies raw headers. `change` is given each name in lower case, and returns the value to keep, if any. */
export function changeHeaders(raw: string[], change: (name: string, value: string) => string | undefined): string[] {
  const changed: string[] = [];
  for (let at = 0; at < raw.length; at += 2) {
    const name = raw[at] as string;
    const value = change(name.toLowerCase(), raw[at + 1] as string);
    if (value !== undefined) changed.push(name, value);
  }
  return changed;
}

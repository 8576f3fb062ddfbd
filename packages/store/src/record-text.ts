/** This imports nothing, since a thread that searches loads it. */

interface Searched {
  logs: string[];
  /** JSON text. */
  result: string;
  path: string | undefined;
}

/** Python writes every letter beyond ASCII as an escape. */
const withoutEscapes = (json: string): string =>
  json.replace(/\\(?:u[0-9a-f]{4}|["\\/nt])/gi, (sequence) => JSON.parse(`"${sequence.toLowerCase()}"`));

export function mentions({ logs, result, path = "" }: Searched, text: string): boolean {
  const wanted = text.toLowerCase();
  const has = (part: string): boolean => part.toLowerCase().includes(wanted);
  return has(path) || logs.some(has) || has(result) || has(withoutEscapes(result));
}

/** Pages' addresses are fragments, `#/PAGE[/NAME][?QUERY]`, which reach no server. */
import { type Query, searchOf } from "./api.ts";

export interface Address {
  page: string;
  name: string | undefined;
  query: Record<string, string | undefined>;
}

export function linkTo(page: string, name?: string, query: Query = {}): string {
  return `#/${page}${name === undefined ? "" : `/${encodeURIComponent(name)}`}${searchOf(query)}`;
}

export function addressIn(hash: string): Address {
  const [, page = "functions", name, search] = /^#\/(\w+)(?:\/([^?]+))?(\?.*)?$/.exec(hash) ?? [];
  // URLSearchParams takes a malformed escape as it stands, where decodeURIComponent would throw.
  const decoded = name && new URLSearchParams(`name=${name}`).get("name");
  return { page, name: decoded || undefined, query: Object.fromEntries(new URLSearchParams(search)) };
}

export function goTo(link: string): void {
  location.hash = link;
}

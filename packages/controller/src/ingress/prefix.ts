/** An app under /fn/NAME may not know of its prefix, as Express does not. Its redirects and cookies are moved there. */

/** It would let a function's script take over the whole origin, the console included. */
export const WIDENS_SCOPE = "service-worker-allowed";

const ABSOLUTE = /^(?<start>(?:https?:)?\/\/(?<host>[^/?#]*))(?<rest>.*)$/is;
const COOKIE_PATH = /(;\s*path\s*=\s*)(\/[^;]*)/i;

export interface Mount {
  prefix: string;
  host: string;
  /** Whether the URL is the prefix alone, with no slash after it. */
  isBare: boolean;
}

/** `name` is in lower case. Returns nothing for a header that must not be sent. */
export function underPrefix(name: string, value: string, mount: Mount): string | undefined {
  if (name === "location" || name === "content-location") return movedLocation(value, mount);
  if (name === "set-cookie") return movedCookie(value, mount);
  return name === WIDENS_SCOPE ? undefined : value;
}

/** A path under /fn/ is left alone: the app knows its prefix, or means another function. */
const movedPath = (path: string, prefix: string): string => (path.startsWith("/fn/") ? path : prefix + path);

function movedLocation(location: string, { prefix, host, isBare }: Mount): string {
  const absolute = ABSOLUTE.exec(location)?.groups;
  if (absolute) {
    const { start = "", rest = "" } = absolute;
    return absolute.host?.toLowerCase() === host.toLowerCase() ? start + movedPath(rest, prefix) : location;
  }
  if (location.startsWith("/")) return movedPath(location, prefix);
  // The app means a path beside its "/", which a browser would look for beside the function's name.
  const isRelativePath = !/^(?:[a-z][\w+.-]*:|[?#]|$)/i.test(location);
  return isBare && isRelativePath ? `${prefix}/${location}` : location;
}

function movedCookie(cookie: string, { prefix, isBare }: Mount): string {
  // Browsers take such a cookie only for the whole host.
  if (/^\s*__Host-/i.test(cookie)) return cookie;
  // Without a path, one that is set at /fn/NAME would be sent to every function.
  if (!COOKIE_PATH.test(cookie)) return isBare ? `${cookie}; Path=${prefix}` : cookie;
  // A path that ends in a slash would not cover /fn/NAME itself.
  return cookie.replace(COOKIE_PATH, (_, start: string, path: string) => {
    const moved = movedPath(path.trim(), prefix);
    return start + (moved === `${prefix}/` ? prefix : moved);
  });
}

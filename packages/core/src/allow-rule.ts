import { z } from "zod";
import { namesLinkLocal } from "./address-ranges.ts";
import { FwError } from "./errors.ts";

export type AllowRule = { kind: "host"; port: number } | { kind: "range"; cidr: string; port?: number };

const RULE = /^(?:host:(?<hostPort>\d+)|(?<address>[\d.]+)(?:\/(?<bits>\d+))?(?::(?<port>\d+))?)$/i;
const Port = z.coerce.number().int().min(1).max(65_535);

/** Reads `host:PORT` or `CIDR[:PORT]`. A bare address stands for its /32. */
export function parseAllowRule(text: string): AllowRule {
  const { hostPort, address, bits = "32", port } = RULE.exec(text.trim())?.groups ?? {};
  const portsAreValid = [hostPort, port].every((given) => given === undefined || Port.safeParse(given).success);
  const cidr = `${address}/${bits}`;
  if (portsAreValid && hostPort) return { kind: "host", port: Number(hostPort) };
  if (portsAreValid && z.cidrv4().safeParse(cidr).success) {
    return { kind: "range", cidr, ...(port ? { port: Number(port) } : {}) };
  }
  throw new FwError("BAD_REQUEST", `"${text}" is not an allow rule.`, {
    remedy: "Write host:PORT or an IPv4 CIDR[:PORT], such as host:5432 or 10.0.0.0/24:443.",
  });
}

/** Whether all that the rule opens lies within one of the granted rules. */
export function isGranted(text: string, granted: string[]): boolean {
  const rule = parseAllowRule(text);
  return granted.map(parseAllowRule).some((grant) => {
    if (grant.port !== undefined && grant.port !== rule.port) return false;
    if (grant.kind === "host" || rule.kind === "host") return grant.kind === rule.kind;
    const asked = spanOf(rule.cidr);
    const given = spanOf(grant.cidr);
    if (asked.first < given.first || asked.last > given.last) return false;
    return namesLinkLocal(grant.cidr) || !namesLinkLocal(rule.cidr);
  });
}

/** The range's lowest and highest address, as numbers. */
function spanOf(cidr: string): { first: number; last: number } {
  const [address = "", bits] = cidr.split("/");
  const size = 2 ** (32 - Number(bits));
  const number = address.split(".").reduce((value, part) => 256 * value + Number(part), 0);
  const first = Math.floor(number / size) * size;
  return { first, last: first + size - 1 };
}

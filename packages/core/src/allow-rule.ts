import { z } from "zod";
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

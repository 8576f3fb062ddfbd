import { lookup } from "node:dns/promises";
import { BlockList } from "node:net";
import { networkInterfaces } from "node:os";
import {
  FwError,
  GUEST_NETWORK,
  LINK_LOCAL,
  type Limits,
  NOT_PUBLIC,
  namesLinkLocal,
  PLATFORM_RANGES,
  parseAllowRule,
  type Settings,
} from "@fireworks/core";

/** The network as a namespace's functions have it, and the limits on what may come back over it. */
export interface Reach {
  egress: Settings["egress"];
  allow: string[];
  limits: Pick<Limits, "payloadBytes" | "resultBytes" | "jsonDepth">;
}

function isIn(address: string, cidrs: string[]): boolean {
  const list = new BlockList();
  for (const [network = "", bits] of cidrs.map((cidr) => cidr.split("/"))) list.addSubnet(network, Number(bits));
  return list.check(address);
}

/** Returns the address to connect to, by the rules of a guest's network. Connect to that, and not to the name again. */
export async function checkedAddress(url: URL, { egress, allow }: Reach): Promise<string> {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const rules = allow.map(parseAllowRule).filter((rule) => (rule.port ?? port) === port);
  const refusal = new FwError("FORBIDDEN", `This namespace may not reach ${url.hostname}:${port}.`, {
    remedy: "The operator opens a port of the host, or a private range, with `fw namespace set NAME --allow`.",
  });
  if (url.hostname === GUEST_NETWORK.hostName) {
    if (rules.some(({ kind }) => kind === "host")) return "127.0.0.1";
    throw refusal;
  }
  if (egress === "off") throw refusal;
  // However the look-up fails, the user is told on the next line that the name has no address.
  const found = await lookup(url.hostname, 4).catch(() => undefined);
  if (found?.family !== 4) throw new FwError("BAD_REQUEST", `${url.hostname} has no IPv4 address.`);

  const { address } = found;
  const isThisHost = Object.values(networkInterfaces()).some((own) => own?.some((one) => one.address === address));
  if (isThisHost || isIn(address, ["0.0.0.0/8", "127.0.0.0/8", ...PLATFORM_RANGES])) throw refusal;
  const ranges = rules.flatMap((rule) =>
    rule.kind === "range" && (namesLinkLocal(rule.cidr) || !isIn(address, [LINK_LOCAL])) ? [rule.cidr] : [],
  );
  if (isIn(address, NOT_PUBLIC) && !isIn(address, ranges)) throw refusal;
  return address;
}

import { accessSync, constants, readFileSync } from "node:fs";
import { FwError, type Settings } from "@fireworks/core";
import { IN_USER_NAMESPACE, isRootless, run } from "@fireworks/native";
import { FORWARDING, LINK_PREFIX, TABLE_PREFIX } from "@fireworks/network";
import { z } from "zod";
import { expectsMicroVms } from "../needed-packages.ts";
import { findProgram } from "../system-packages.ts";
import { type Finding, fail, ok, warn } from "./check.ts";

/** One use of each nftables feature that slots need. */
const SAMPLE_RULES = `table ip probe {
  chain forward {
    type filter hook forward priority filter;
    ct state established accept
    meta l4proto tcp reject with tcp reset
  }
  chain source_nat {
    type nat hook postrouting priority srcnat;
    masquerade
  }
}\n`;

const ACCEPT_IN_IPTABLES = ["-i", "-o"].map((way) => `iptables -I FORWARD ${way} ${LINK_PREFIX}+ -j ACCEPT`).join("; ");

const Chain = z.object({
  family: z.string(),
  table: z.string(),
  name: z.string(),
  hook: z.string().optional(),
  policy: z.string().optional(),
});
type Chain = z.infer<typeof Chain>;
const Rule = z.looseObject({
  family: z.string(),
  table: z.string(),
  chain: z.string(),
  expr: z.array(z.looseObject({})),
});
type Rule = z.infer<typeof Rule>;
const Ruleset = z.object({ nftables: z.array(z.object({ chain: Chain.optional(), rule: Rule.optional() })) });

/**
 * Runs a program in a network namespace that goes when it ends, so the host is not changed. If it fails, this returns
 * the first line of its complaint.
 */
async function tryInNamespace(program: string, args: string[], input: string): Promise<string | undefined> {
  try {
    const [unshare, ...asUser] = IN_USER_NAMESPACE;
    const inUserNamespace = isRootless ? [...asUser, unshare] : [];
    await run(unshare, [...inUserNamespace, "--net", program, ...args], { input });
    return undefined;
  } catch (error) {
    return FwError.from(error).message.split("\n").slice(1, 2).join();
  }
}

export async function checkTun(settings: Settings): Promise<Finding> {
  if (!findProgram("ip")) return warn("not checked: iproute2 is not installed", "`fw up` installs it.");
  const commands = ["link add type veth"];
  if (expectsMicroVms(settings)) commands.push("tuntap add tap0 mode tap");
  const subject = `a namespace with ${commands.length > 1 ? "a tap and " : ""}a veth pair`;
  const fault = await tryInNamespace("ip", ["-batch", "-"], `${commands.join("\n")}\n`);
  if (fault === undefined) return ok(`${subject} can be made`);
  return fail(
    `${subject} cannot be made: ${fault}`,
    "As root, run: modprobe -a tun veth. A container needs --privileged.",
  );
}

export async function checkNftables(): Promise<Finding> {
  if (!findProgram("nft")) return warn("not checked: nftables is not installed", "`fw up` installs it.");
  const fault = await tryInNamespace("nft", ["-f", "-"], SAMPLE_RULES);
  if (fault === undefined) return ok("filtering and NAT work");
  return fail(
    `rules cannot be loaded: ${fault}`,
    "As root, run: modprobe -a nf_tables nft_ct nft_nat nft_masq nft_reject_ipv4",
  );
}

export function checkForwarding({ egress }: Settings): Finding {
  if (egress === "off") return ok("not needed, since FW_EGRESS is off");
  if (isRootless) return ok("not needed, since slirp4netns carries egress");
  if (readFileSync(FORWARDING, "utf8").trim() === "1") return ok("on");
  try {
    accessSync(FORWARDING, constants.W_OK);
    return ok("off; Fireworks turns it on for its own link while it runs");
  } catch {
    return fail("off, and it cannot be turned on", "Run: sudo sysctl net.ipv4.ip_forward=1, or set FW_EGRESS=off.");
  }
}

/** A packet must pass every table, so Fireworks cannot undo another's drop from its own. */
export async function checkFirewall({ egress }: Settings): Promise<Finding> {
  if (egress === "off") return ok("not in the way, since FW_EGRESS is off");
  if (isRootless) return ok("not in the way, since slirp4netns forwards no packets");
  const harm = "drops forwarded packets, so functions cannot reach the internet";
  const legacy = findProgram("iptables-legacy") && hasLegacyFilter() ? await run("iptables-legacy", ["-S"]) : "";
  if (legacy.includes("-P FORWARD DROP") && !legacy.includes(LINK_PREFIX)) {
    return fail(`iptables-legacy ${harm}`, `Run: ${ACCEPT_IN_IPTABLES.replaceAll("iptables", "iptables-legacy")}`);
  }
  if (!findProgram("nft")) return warn("not checked: nftables is not installed", "`fw up` installs it.");
  const chain = blockingChain(Ruleset.parse(JSON.parse(await run("nft", ["--json", "list", "ruleset"]))));
  if (!chain) return ok("nothing drops the packets that Fireworks forwards");
  const place = `${chain.family} ${chain.table} ${chain.name}`;
  const acceptInNft = ["iifname", "oifname"].map((way) => `nft 'insert rule ${place} ${way} "${LINK_PREFIX}*" accept'`);
  // Docker and ufw write this chain through iptables, which nft's own rules would confuse.
  const remedy = place === "ip filter FORWARD" ? ACCEPT_IN_IPTABLES : acceptInNft.join("; ");
  return fail(`the firewall's chain ${place} ${harm}`, `Run: ${remedy}`);
}

/** Asking iptables-legacy would load its tables into a kernel that has none. */
function hasLegacyFilter(): boolean {
  try {
    return readFileSync("/proc/net/ip_tables_names", "utf8").includes("filter");
  } catch {
    // The file is there only once the legacy tables' module has been loaded.
    return false;
  }
}

function blockingChain({ nftables }: z.infer<typeof Ruleset>): Chain | undefined {
  const chains = nftables.flatMap(({ chain }) => chain ?? []);
  const rules = nftables.flatMap(({ rule }) => rule ?? []);
  return chains.find((chain) => blocksForwarding(chain, rules));
}

/** Whether it is another program's chain that drops all forwarded packets, in a table with no rule for our links. */
function blocksForwarding({ family, table, name, hook, policy }: Chain, allRules: Rule[]): boolean {
  if (hook !== "forward" || !["ip", "inet"].includes(family) || table.startsWith(TABLE_PREFIX)) return false;
  const rules = allRules.filter((rule) => rule.family === family && rule.table === table);
  if (JSON.stringify(rules).includes(LINK_PREFIX)) return false;
  return policy === "drop" || rules.some((rule) => rule.chain === name && refusesAll(rule));
}

function refusesAll({ expr }: Rule): boolean {
  return expr.some(isRefusal) && expr.every((step) => isRefusal(step) || "counter" in step);
}

const isRefusal = (step: object): boolean => "drop" in step || "reject" in step;

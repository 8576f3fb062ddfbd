import { readFile, writeFile } from "node:fs/promises";
import { UPLINK_RANGE } from "@fireworks/core";
import { lock, run } from "@fireworks/native";
import { ip, type NetNamespace, nft } from "./net-namespace.ts";
import { REFUSE_CHAIN, TO_HOST } from "./rules.ts";

export const LINK_PREFIX = "fwup";
export const TABLE_PREFIX = "fireworks_";
export const FORWARDING = "/proc/sys/net/ipv4/ip_forward";
/** A table with this chain records that forwarding is on for Fireworks alone. The record survives a crash. */
const ONLY_OURS = "forwarding_was_off";
const SUBNETS = 2 ** 14;

const lockHostNetwork = (): Promise<Disposable> => lock("/run/lock/fireworks-network.lock", 60_000);

/** Links the hub to the host, for egress. `id` is eight characters that set this installation apart. */
export async function openUplink(hub: NetNamespace, id: string): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  stack.defer(() => closeUplink(id));
  using _ = await lockHostNetwork();

  const link = LINK_PREFIX + id;
  const [hostEnd, hubEnd] = await freeSubnet();
  const wasOff = (await readFile(FORWARDING, "utf8")).trim() === "0";
  const onlyOurs = wasOff || [...(await platformTables()).values()].includes(true);
  await nft(hostRules(TABLE_PREFIX + id, link, hubEnd, onlyOurs));
  if (wasOff) await writeFile(FORWARDING, "1");
  await ip([
    `link add ${link} type veth peer name ${TO_HOST} netns ${hub.path}`,
    `address add ${hostEnd}/30 dev ${link}`,
    `link set ${link} up`,
  ]);
  await hub.ip([
    `address add ${hubEnd}/30 dev ${TO_HOST}`,
    `link set ${TO_HOST} up`,
    `route add default via ${hostEnd}`,
  ]);
  return stack.move();
}

/** Removes whatever is there of this installation's uplink, so it also sweeps up after a crash. */
export async function closeUplink(id: string): Promise<void> {
  using _ = await lockHostNetwork();
  const tables = await platformTables();
  const table = TABLE_PREFIX + id;
  if (!tables.has(table)) return;
  // After a crash the link has usually gone with the hub.
  await ip([`link delete ${LINK_PREFIX + id}`]).catch(() => {});
  if (tables.size === 1 && tables.get(table)) await writeFile(FORWARDING, "0");
  await nft(`delete table inet ${table}`);
}

/** Each installation's table, and whether it says that forwarding was off. */
async function platformTables(): Promise<Map<string, boolean>> {
  const listed: { nftables: { chain?: { table: string; name: string } }[] } = JSON.parse(
    await run("nft", ["--json", "list", "chains", "inet"]),
  );
  const tables = new Map<string, boolean>();
  for (const { chain } of listed.nftables) {
    if (!chain?.table.startsWith(TABLE_PREFIX)) continue;
    tables.set(chain.table, tables.get(chain.table) || chain.name === ONLY_OURS);
  }
  return tables;
}

async function freeSubnet(): Promise<[hostEnd: string, hubEnd: string]> {
  const taken = await run("ip", ["-oneline", "address", "show", "to", UPLINK_RANGE]);
  const network = UPLINK_RANGE.split(".").slice(0, 2).join(".");
  for (let index = 0; index < SUBNETS; index++) {
    const address = (host: number): string => `${network}.${index >> 6}.${(index % 64) * 4 + host}`;
    if (!taken.includes(` ${address(1)}/`)) return [address(1), address(2)];
  }
  throw new Error(`Every subnet of ${UPLINK_RANGE} is taken.`);
}

function hostRules(table: string, link: string, hubEnd: string, onlyOurs: boolean): string {
  const nothingElse = `chain ${ONLY_OURS} {
    type filter hook forward priority filter;
    meta nfproto ipv4 iifname != "${LINK_PREFIX}*" oifname != "${LINK_PREFIX}*" drop
  }`;
  return `table inet ${table} {
  ${REFUSE_CHAIN}
  chain input {
    type filter hook input priority filter - 10;
    iifname "${link}" goto refuse
  }
  chain forward {
    type filter hook forward priority filter - 10;
    oifname "${link}" ct state established,related accept
    oifname "${link}" goto refuse
    iifname "${link}" meta nfproto ipv6 drop
    iifname "${link}" ip saddr != ${hubEnd} drop
    iifname "${link}" ct status dnat goto refuse
  }
  chain source_nat {
    type nat hook postrouting priority srcnat;
    iifname "${link}" masquerade
  }
  ${onlyOurs ? nothingElse : ""}
}`;
}

import {
  type AllowRule,
  GUEST_NETWORK,
  LINK_LOCAL,
  NOT_PUBLIC,
  namesLinkLocal,
  PLATFORM_RANGES,
  type Settings,
  VXLAN_PORT,
} from "@fireworks/core";

const { address: guest, mmdsAddress, servicesAddress, hostAddress } = GUEST_NETWORK;

export const HUB_ADDRESS = "198.18.0.1";
export const TO_HUB = "hub0";
export const TO_HOST = "uplink";
export const DNS_PORT = 53;
export const HTTP_PORT = 80;

/** A reset ends a connection at once, where an ICMP error may be ignored until a timeout. */
export const REFUSE_CHAIN = `chain refuse {
    meta l4proto tcp reject with tcp reset
    reject
  }`;

/** A job's network adds taps, `guests` and `peers` to these. */
export function slotRules(slotAddress: string, egress: Settings["egress"]): string {
  return `table ip slot {
  counter attempts {}
  set guests { type ipv4_addr; flags interval; elements = { ${guest} }; }
  chain seal {}
  chain peers {}
  chain allowed_ports {}
  chain allowed_ranges {}
  ${REFUSE_CHAIN}
  chain input {
    type filter hook input priority filter; policy drop;
    iifname "lo" accept
    iifname != "tap*" drop
    ip saddr != @guests drop
    ct state established accept
    ip daddr ${mmdsAddress} tcp dport ${HTTP_PORT} accept
    goto refuse
  }
  chain output {
    type filter hook output priority filter;
    oifname "${TO_HUB}" drop
  }
  chain forward {
    type filter hook forward priority filter; policy drop;
    iifname "${TO_HUB}" ct state established,related accept
    jump peers
    iifname != "tap*" drop
    ip saddr != @guests drop
    jump seal
    ct state established,related accept
    ct state invalid goto refuse
    tcp flags & (syn | ack) != syn goto refuse
    ip daddr ${servicesAddress} udp dport ${DNS_PORT} accept
    ip daddr ${servicesAddress} tcp dport { ${DNS_PORT}, ${HTTP_PORT} } accept
    udp dport ${VXLAN_PORT} goto refuse
    ip daddr ${hostAddress} jump allowed_ports
    ip daddr { ${PLATFORM_RANGES.join(", ")} } goto refuse
    ${egress === "public" ? `jump allowed_ranges\n    ip daddr != { ${NOT_PUBLIC.join(", ")} } accept` : ""}
    goto refuse
  }
  chain source_nat {
    type nat hook postrouting priority srcnat;
    oifname "${TO_HUB}" snat to ${slotAddress}
  }
}`;
}

export function allowRules(rules: AllowRule[]): string {
  const lines = rules.map((rule) => {
    if (rule.kind === "host") return `add rule ip slot allowed_ports tcp dport ${rule.port} accept`;
    const guard = namesLinkLocal(rule.cidr) ? "" : `ip daddr != ${LINK_LOCAL}`;
    const port = rule.port ? `meta l4proto { tcp, udp } th dport ${rule.port}` : "";
    return `add rule ip slot allowed_ranges ip daddr ${rule.cidr} ${guard} ${port} accept`;
  });
  return lines.join("\n");
}

/** Bare acknowledgements on connections made at load are the kernel's doing, so they are not counted as attempts. */
export const SEAL = `add rule ip slot seal tcp flags & (syn | psh) == 0 drop
add rule ip slot seal counter name attempts goto refuse`;
export const UNSEAL = "flush chain ip slot seal";

export const HUB_RULES = `table ip hub {
  ${REFUSE_CHAIN}
  chain input {
    type filter hook input priority filter;
    iifname "${TO_HOST}" drop
  }
  chain forward {
    type filter hook forward priority filter; policy drop;
    oifname "${TO_HOST}" accept
    iifname "${TO_HOST}" ct state established,related accept
    goto refuse
  }
  chain source_nat {
    type nat hook postrouting priority srcnat;
    oifname "${TO_HOST}" masquerade
  }
}`;

import { closeSync, openSync, writeFileSync } from "node:fs";
import { type Addon, run } from "@fireworks/native";

let home: number | undefined;

/**
 * A network namespace with no name: only a descriptor holds it. When the platform dies the kernel removes it, with its
 * links and rules, so a crash leaves nothing to sweep.
 */
export class Namespace implements Disposable {
  readonly #addon: Addon;
  #descriptor: number | undefined;

  constructor(addon: Addon) {
    home ??= openSync("/proc/thread-self/ns/net", "r");
    this.#addon = addon;
    this.#descriptor = addon.createNamespace();
  }

  /** How other programs name it. */
  get path(): string {
    return `/proc/${process.pid}/fd/${this.#open()}`;
  }

  /** Sockets opened and children forked by `work`, up to its first await, belong to this namespace. */
  inside<T>(work: (addon: Addon) => T): T {
    this.#addon.enterNamespace(this.#open());
    try {
      return work(this.#addon);
    } finally {
      this.#addon.enterNamespace(home as number);
    }
  }

  /** Keys are paths under /proc/sys/net. A setting that this kernel lacks, as it may IPv6, is passed over. */
  sysctl(settings: Record<string, number>): void {
    this.inside(() => {
      for (const [path, value] of Object.entries(settings)) {
        try {
          writeFileSync(`/proc/sys/net/${path}`, String(value), { flag: "r+" });
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
        }
      }
    });
  }

  ip(commands: string[]): Promise<string> {
    return this.inside(() => ip(commands));
  }

  nft(script: string): Promise<string> {
    return this.inside(() => nft(script));
  }

  [Symbol.dispose](): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  #open(): number {
    if (this.#descriptor === undefined) throw new Error("The namespace was used after its release.");
    return this.#descriptor;
  }
}

export function ip(commands: string[]): Promise<string> {
  return run("ip", ["-batch", "-"], { input: `${commands.join("\n")}\n` });
}

export function nft(script: string): Promise<string> {
  return run("nft", ["-f", "-"], { input: `${script}\n` });
}

/** For a namespace that routes IPv4 alone, checks sources, and refuses without a rate limit. */
export const ROUTER_SETTINGS = {
  "ipv4/ip_forward": 1,
  "ipv4/icmp_ratemask": 0,
  "ipv4/conf/all/rp_filter": 1,
  "ipv6/conf/default/disable_ipv6": 1,
};

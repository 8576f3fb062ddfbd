import { closeSync, existsSync, writeSync } from "node:fs";
import { type Addon, run } from "@fireworks/native";

/**
 * A network namespace with no name: only a descriptor holds it. When the platform dies the kernel removes it, with its
 * links and rules, so a crash leaves nothing to sweep. Its methods that return a number open a descriptor inside it.
 */
export class NetNamespace implements Disposable {
  readonly #addon: Addon;
  #descriptor: number | undefined;

  constructor(addon: Addon) {
    this.#addon = addon;
    this.#descriptor = addon.createNamespace();
  }

  /** How other programs name it. */
  get path(): string {
    return `/proc/${process.pid}/fd/${this.descriptor}`;
  }

  /** The command that becomes `program` inside this namespace. */
  command(program: string, args: string[]): [program: string, args: string[]] {
    return ["nsenter", [`--net=${this.path}`, "--", program, ...args]];
  }

  connectTcp(address: string, port: number): number {
    return this.#addon.connectTcp(this.descriptor, address, port);
  }

  listenTcp(address: string, port: number): number {
    return this.#addon.listenTcp(this.descriptor, address, port);
  }

  bindUdp(address: string, port: number): number {
    return this.#addon.bindUdp(this.descriptor, address, port);
  }

  openTap(name: string): number {
    return this.#addon.openTap(this.descriptor, name);
  }

  /** Keys are paths under /proc/sys/net. IPv6's are passed over on a kernel that has none. */
  sysctl(settings: Record<string, number>): void {
    for (const [path, value] of Object.entries(settings)) {
      if (path.startsWith("ipv6/") && !existsSync("/proc/sys/net/ipv6")) continue;
      using opened = new DisposableStack();
      const setting = opened.adopt(this.#addon.openSetting(this.descriptor, `/proc/sys/net/${path}`), closeSync);
      writeSync(setting, String(value));
    }
  }

  ip(commands: string[]): Promise<string> {
    return this.#run("ip", ["-batch", "-"], commands.join("\n"));
  }

  bridge(commands: string[]): Promise<string> {
    return this.#run("bridge", ["-batch", "-"], commands.join("\n"));
  }

  nft(script: string): Promise<string> {
    return this.#run("nft", ["-f", "-"], script);
  }

  [Symbol.dispose](): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** The child gets the descriptor itself, since by the time that it starts, its number here may mean another. */
  #run(program: string, args: string[], input: string): Promise<string> {
    const options = { input: `${input}\n`, descriptors: [this.descriptor] };
    return run("nsenter", ["--net=/proc/self/fd/3", "--", program, ...args], options);
  }

  get descriptor(): number {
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

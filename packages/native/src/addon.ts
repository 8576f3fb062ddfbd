import { join } from "node:path";

export const ADDON_SOURCE = join(import.meta.dirname, "addon.c");

/** The system calls that Node lacks. Numbers are file descriptors unless named otherwise. */
export interface Addon {
  /** A new network namespace, which lives as long as the descriptor or anything inside it. */
  createNamespace(): number;
  /** Moves the calling thread alone. */
  enterNamespace(namespace: number): void;
  /** Starts a connection without waiting for it. Addresses are IPv4. */
  connectTcp(address: string, port: number): number;
  listenTcp(address: string, port: number): number;
  bindUdp(address: string, port: number): number;
  openTap(name: string): number;
  /** The rate of the CPU's time-stamp counter. Blocks for 20 ms. */
  measureTscKhz(): number;
}

export function loadAddon(path: string): Addon {
  const module = { exports: {} };
  process.dlopen(module, path);
  return module.exports as Addon;
}

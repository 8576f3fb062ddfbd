import { open } from "node:fs/promises";

/** The system calls that Node lacks. Numbers are file descriptors unless named otherwise. */
export interface Addon {
  /** A new network namespace, which lives as long as the descriptor or anything inside it. */
  createNamespace(): number;
  /** Opens a file under /proc/sys/net for writing. */
  openSetting(namespace: number, path: string): number;
  /** Starts a connection without waiting for it. Addresses are IPv4. */
  connectTcp(namespace: number, address: string, port: number): number;
  listenTcp(namespace: number, address: string, port: number): number;
  bindUdp(namespace: number, address: string, port: number): number;
  openTap(namespace: number, name: string): number;
  /** The rate of the CPU's time-stamp counter. Blocks for 20 ms. */
  measureTscKhz(): number;
  /** 1 denies transparent huge pages to this process and to those that it then starts. Returns the earlier setting. */
  denyHugePages(denied: number): number;
  /** A byte for each page of the file, odd if the page cache has it: mincore. */
  cachedPages(file: number): Uint8Array;
  /** A byte for each page of the file, 0 if it lies in a hole. */
  dataPages(file: number): Uint8Array;
  /** Drops the file's pages from the page cache, but for those that are dirty or mapped. */
  evict(file: number): void;
  /** Reads regions, given as `first page, page count, ...`, into the page cache. Keep the file open until it ends. */
  readAhead(file: number, regions: Uint32Array): Promise<void>;
}

export function loadAddon(path: string): Addon {
  const module = { exports: {} };
  process.dlopen(module, path);
  return module.exports as Addon;
}

/** Denies huge pages to the program that `start` spawns. The setting is this process's, so `start` must not be async. */
export function withoutHugePages<Started>(addon: Addon, start: () => Started): Started {
  using restore = new DisposableStack();
  restore.adopt(addon.denyHugePages(1), (earlier) => void addon.denyHugePages(earlier));
  return start();
}

export async function evictFromPageCache(addon: Addon, path: string): Promise<void> {
  await using file = await open(path);
  await file.datasync();
  addon.evict(file.fd);
}

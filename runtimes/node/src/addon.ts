import path from "node:path";

/** See addon.c. */
interface Addon {
  reseed(seed: Buffer): boolean;
  isLoopAlive(): boolean;
  /** -1 for a descriptor that is not a file's. */
  positionOf(descriptor: number): number;
  /** So that a snapshot does not hold the pages that the C library keeps for later. */
  returnFreeMemory(): void;
  mapPages(): void;
  /** `secrets` are names, with spaces between. */
  startWatch(secrets: string): void;
  stopWatch(): void;
  takeWatched(): string;
}

const loaded = { exports: {} };
process.dlopen(loaded, path.join(__dirname, "addon.node"));

export const addon = loaded.exports as Addon;

import path from "node:path";

/** See reseed.c. */
interface Addon {
  reseed(seed: Buffer): boolean;
  isLoopAlive(): boolean;
}

const loaded = { exports: {} };
process.dlopen(loaded, path.join(__dirname, "reseed.node"));

export const addon = loaded.exports as Addon;

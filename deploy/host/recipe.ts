/**
 * Set-up builds each thing that it needs from a recipe. The product is a folder in the cache, named by a hash of the
 * recipe's sources and inputs. So changing one of those builds a new product, and otherwise the old one is reused.
 */
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "@fireworks/core";
import { buildOnce, cacheKey } from "@fireworks/native";
import { CHECKOUT, type Say } from "./toolchain.ts";

export const SLOW_STEP_MS = 20 * 60_000;

export interface Recipe {
  name: string;
  announcement: string;
  /** Globs of the checkout's files that shape the product. */
  sources: string[];
  /** Other things that shape it, such as the products it is made from. */
  inputs?: unknown[];
  build(folder: string): Promise<void>;
}

/** The lab has no network, so it copies in every product that set-up asked for on the host. */
const used = new Set<string>();

export function productPath(settings: Settings, recipe: Omit<Recipe, "build">): string {
  const sources = globSync(recipe.sources, { cwd: CHECKOUT })
    .sort()
    .map((path) => [path, readFileSync(join(CHECKOUT, path), "utf8")]);
  return join(settings.cache, "image", `${recipe.name}-${cacheKey(sources, recipe.inputs)}`);
}

/** The products that this process has asked for. */
export const productsInUse = (): string[] => [...used];

/** Returns the folder of a product in the cache, building it if its recipe is new. */
export function make(settings: Settings, say: Say, recipe: Recipe): Promise<string> {
  const path = productPath(settings, recipe);
  used.add(path);
  return buildOnce(path, async (folder) => {
    say(recipe.announcement);
    await recipe.build(folder);
  });
}

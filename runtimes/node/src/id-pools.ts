/**
 * Packages that make ids from random bytes drawn ahead of use, where no reseeding reaches them. Each known one gets a
 * statement, as it loads, through which its pool is emptied before the snapshot. watch/draws.ts finds any other.
 */
import type { Frame } from "./watch/callers.ts";

const REGISTER = 'globalThis[Symbol.for("fireworks.pools")]';
/** uuid's ids that are made from the time also keep a random node and counter, apart from the pool. */
const KEEPS_MORE_THAN_A_POOL = /\/uuid\/.*\/v[167]\.js$/;

const KNOWN_POOLS = [
  { name: "nanoid", declaration: /\blet (pool, poolOffset|poolOffset = 0)$/gm, emptying: "poolOffset = Infinity" },
  { name: "uuid", declaration: /\blet poolPtr = rnds8Pool\.length;/g, emptying: "poolPtr = Infinity" },
  { name: "bson", declaration: /\b(let|var) PROCESS_UNIQUE = null;/g, emptying: "PROCESS_UNIQUE = null" },
  { name: "bson", declaration: /\bstatic PROCESS_UNIQUE = null;/g, emptying: "this.PROCESS_UNIQUE = null" },
];
const KNOWN_PACKAGE = new RegExp(`/node_modules/(${KNOWN_POOLS.map(({ name }) => name).join("|")})/`);

/** Undefined except between a load and its snapshot. */
let watch: { emptiers: (() => void)[]; packages: Set<string> } | undefined;

export function installIdPools(): void {
  const register = (empty: () => void): void => void watch?.emptiers.push(empty);
  Object.defineProperty(globalThis, Symbol.for("fireworks.pools"), { value: register });
}

export function watchIdPools(): void {
  watch = { emptiers: [], packages: new Set() };
}

/** Ends the watch. */
export function emptyIdPools(): void {
  const ended = watch;
  watch = undefined;
  for (const empty of ended?.emptiers ?? []) empty();
}

export function mayHaveIdPool(url: string): boolean {
  return watch !== undefined && KNOWN_PACKAGE.test(url);
}

/** Adds no line, so that stack traces stay true. */
export function withEmptiablePool(url: string, source: string): string {
  let patched = source;
  for (const { name, declaration, emptying } of KNOWN_POOLS) {
    if (!url.includes(`/node_modules/${name}/`)) continue;
    patched = patched.replace(declaration, (text) => {
      watch?.packages.add(name);
      const statement = `${REGISTER}(() => { ${emptying} });`;
      return text.startsWith("static") ? `${text} static { ${statement} }` : `${text}; ${statement}`;
    });
  }
  return patched;
}

/** Whether a draw by this package only fills a pool that will be emptied. */
export function isRenewed(packageName: string, stack: Frame[]): boolean {
  const hasKnownPool = watch?.packages.has(packageName) ?? false;
  return hasKnownPool && !stack.some(({ file }) => KEEPS_MORE_THAN_A_POOL.test(file));
}

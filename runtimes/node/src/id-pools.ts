/**
 * Packages that make ids from random bytes drawn ahead of use, where no reseeding reaches them. Each known one gets a
 * statement, as it loads, through which its pool is emptied before the snapshot. Any other is warned of.
 */
import crypto from "node:crypto";

const REGISTER = 'globalThis[Symbol.for("fireworks.pools")]';
/** Keys and salts are shorter than this, and pools are not. */
const MIN_POOL_BYTES = 256;

const KNOWN_POOLS = [
  { name: "nanoid", declaration: /\blet (pool, poolOffset|poolOffset = 0)$/gm, emptying: "poolOffset = Infinity" },
  { name: "uuid", declaration: /\blet poolPtr = rnds8Pool\.length;/g, emptying: "poolPtr = Infinity" },
  { name: "bson", declaration: /\b(let|var) PROCESS_UNIQUE = null;/g, emptying: "PROCESS_UNIQUE = null" },
  { name: "bson", declaration: /\bstatic PROCESS_UNIQUE = null;/g, emptying: "this.PROCESS_UNIQUE = null" },
];
const KNOWN_PACKAGE = new RegExp(`/node_modules/(${KNOWN_POOLS.map(({ name }) => name).join("|")})/`);

/** Undefined except between a load and its snapshot. */
let watch: { emptiers: (() => void)[]; packages: Set<string>; unknownPool?: string | undefined } | undefined;

export function installIdPools(): void {
  const register = (empty: () => void): void => void watch?.emptiers.push(empty);
  Object.defineProperty(globalThis, Symbol.for("fireworks.pools"), { value: register });
  watchFills(crypto, "randomFillSync");
  watchFills(Object.getPrototypeOf(crypto.webcrypto), "getRandomValues");
}

export function watchIdPools(): void {
  watch = { emptiers: [], packages: new Set() };
}

/** Ends the watch. Returns the stack of a draw that looked like the filling of an unknown pool. */
export function emptyIdPools(): string | undefined {
  const ended = watch;
  watch = undefined;
  for (const empty of ended?.emptiers ?? []) empty();
  return ended?.unknownPool;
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

function watchFills(owner: object, name: string): void {
  const watched = new Proxy(Reflect.get(owner, name), {
    apply(fill, self, args) {
      if (watch && !watch.unknownPool && args[0]?.byteLength >= MIN_POOL_BYTES) {
        const { stack = "" } = new Error();
        if (!watch.packages.has(stack.match(KNOWN_PACKAGE)?.[1] ?? "")) watch.unknownPool = stack;
      }
      return Reflect.apply(fill, self, args);
    },
  });
  Reflect.set(owner, name, watched);
}

/**
 * Notes who draws random values before a snapshot. Reseeding renews the generators, but not what was made from them: a
 * package that keeps a prefix or a pool would make the same ids in every clone.
 */
import crypto from "node:crypto";
import type { Obstacle } from "@fireworks/core";
import { isRenewed } from "../id-pools.ts";
import { watchMathRandom } from "../randomness.ts";
import { callers, DEEP, type Frame, isWhileImporting, placeOf } from "./callers.ts";

/** Enough to get past the agent's and Node's own frames between a draw and its caller. */
const SHALLOW = 7;
/** Looking at the stack takes some microseconds, so a loop of draws is not watched for ever. */
const MOST_LOOKS = 200_000;
/** While no package can be the one that draws, a look only finds a line of the function's own to name. */
const MOST_LOOKS_FOR_LINES = 100;
const NODE_DRAWS = [
  "randomBytes",
  "randomFill",
  "randomFillSync",
  "randomInt",
  "randomUUID",
  "generateKey",
  "generateKeySync",
  "generateKeyPair",
  "generateKeyPairSync",
];
/** These draw only to name something inside the process, such as a private symbol or a step of Fastify's start. */
const HARMLESS = new Set(["core-js", "core-js-pure", "avvio"]);

/** Set while a watch is on. */
let onDraw: (() => void) | undefined;

/** Must run before user code can take a reference to any of these functions. */
export function installDrawWatch(): void {
  for (const name of NODE_DRAWS) watchCalls(crypto, name);
  for (const name of ["getRandomValues", "randomUUID"]) watchCalls(Object.getPrototypeOf(crypto.webcrypto), name);
  watchCalls(Object.getPrototypeOf(crypto.webcrypto.subtle), "generateKey");
}

function watchCalls(owner: object, name: string): void {
  const watched = new Proxy(Reflect.get(owner, name), {
    apply(draw, self, args) {
      onDraw?.();
      return Reflect.apply(draw, self, args);
    },
  });
  Reflect.set(owner, name, watched);
}

export interface PackageDraw extends Obstacle {
  /** The package's file that drew. */
  file: string;
}

export class DrawWatch implements Disposable {
  /** The `file:line` of each draw by the function's own code, while `namesLines` was set. */
  readonly ownLines = new Set<string>();
  namesLines = true;
  readonly #root: string;
  readonly #mathWatch: Disposable;
  /** By site. */
  #draws = new Map<string, PackageDraw>();
  #mayPackageUseMath = false;
  #looks = 0;

  constructor(root: string) {
    this.#root = root;
    onDraw = () => this.#look();
    this.#mathWatch = watchMathRandom(() => {
      if (this.#mayPackageUseMath || this.#looks < MOST_LOOKS_FOR_LINES) this.#look();
    });
  }

  /** Told the text of each file of a package as it loads. */
  notePackageSource(source: string): void {
    this.#mayPackageUseMath ||= source.includes("Math") && source.includes("random");
  }

  /** The draws by packages since the last time. */
  take(): PackageDraw[] {
    const draws = [...this.#draws.values()];
    // Past the limit nobody knows who drew, so it may have been a package that keeps what it draws.
    if (this.#looks >= MOST_LOOKS && this.#mayPackageUseMath) {
      draws.push({ kind: "randomness", subject: "a package", file: "", isKept: true });
    }
    this.#draws = new Map();
    this.#looks = 0;
    return draws;
  }

  [Symbol.dispose](): void {
    onDraw = undefined;
    this.#mathWatch[Symbol.dispose]();
  }

  #look(): void {
    if (++this.#looks > MOST_LOOKS) return;
    // Node draws for itself too, and a value that it keeps is not the caller's.
    const [drawer] = callers(SHALLOW);
    if (!drawer) return;
    const { file, line, packageName } = drawer;
    if (!packageName) {
      this.#noteOwn([drawer]);
      return;
    }
    const site = `${file}:${line}`;
    if (this.#draws.has(site) || HARMLESS.has(packageName)) return;
    const stack = callers(DEEP);
    if (isRenewed(packageName, stack)) {
      if (!isWhileImporting(packageName)) this.#noteRenewed(stack, packageName);
      return;
    }
    this.#draws.set(site, { kind: "randomness", subject: packageName, place: placeOf(stack, this.#root), site, file });
  }

  /** The package's pool is renewed, but whoever asked it for an id may keep that id. */
  #noteRenewed(stack: Frame[], renewed: string): void {
    const asker = stack.find(({ packageName }) => packageName !== renewed);
    if (!asker?.packageName) {
      if (asker) this.#noteOwn([asker]);
      return;
    }
    const site = `${asker.file}:${asker.line}`;
    const place = placeOf(stack, this.#root);
    this.#draws.set(site, { kind: "randomness", subject: asker.packageName, place, site, file: asker.file });
  }

  #noteOwn(frames: Frame[]): void {
    const place = this.namesLines && placeOf(frames, this.#root);
    if (place) this.ownLines.add(place);
  }
}

import { syncBuiltinESMExports } from "node:module";
import { types } from "node:util";
import type { Obstacle } from "@fireworks/core";
import { overlappingCall } from "./origin.ts";
import { callers, DEEP, placeOf } from "./watch/callers.ts";

type Variables = Record<string, string>;

const real = process.env;

const OF_ONE_CALL = /^(?:__OW_(?:ACTIVATION_ID|TRANSACTION_ID|DEADLINE)|FW_WARMUP)$/;
/** These packages list the variables only to find those whose names match. */
const LISTS_ONLY = new Map([["debug", /^debug_/i]]);

/** The variables, less those that the platform sets for each call, as text that can be compared. */
export function variablesNow(): string {
  return JSON.stringify(Object.entries(real).filter(([name]) => !OF_ONE_CALL.test(name)));
}

/** The process's variables: those of the function, and over them those of one call. */
export class Environment {
  #lasting: Variables = {};
  #current: Variables = {};
  #separated: { proxy: NodeJS.ProcessEnv; target: NodeJS.ProcessEnv } | undefined;
  #withheld = new Set<string>();
  #root = "";
  #firstRead: Obstacle | undefined;
  #firstListing: Obstacle | undefined;
  /** The place of the first listing, which stays known after it has been taken as an obstacle. */
  #listedAt: string | undefined;

  /** Sets the function's variables. A clone that loads its function gets them again, with the secrets. */
  setLasting(variables: Variables): void {
    Object.assign(real, variables);
    this.#lasting = { ...(real as Variables) };
  }

  /** Until `stopWatching`, notes each way in which code could come to depend on a secret that is not there yet. */
  watch(withheld: string[], root: string): void {
    if (withheld.length === 0) return;
    this.#withheld = new Set(withheld);
    this.#root = root;
    process.env = new Proxy(real, {
      get: (target, name) => {
        this.#noteRead(name as string);
        return Reflect.get(target, name);
      },
      has: (target, name) => {
        this.#noteRead(name as string);
        return Reflect.has(target, name);
      },
      getOwnPropertyDescriptor: (target, name) => {
        this.#noteRead(name as string);
        return Reflect.getOwnPropertyDescriptor(target, name);
      },
      ownKeys: (target) => {
        this.#noteListing();
        return Reflect.ownKeys(target);
      },
      set: (target, name, value) => Reflect.set(target, name, value),
    });
    syncBuiltinESMExports();
  }

  /** The first read of a withheld secret by its name, since the last time that this was asked. */
  takeSecretRead(): Obstacle | undefined {
    const read = this.#firstRead;
    this.#firstRead = undefined;
    return read;
  }

  /** That read, and the first listing of the variables since the last time. */
  takeObstacles(): Obstacle[] {
    const listing = this.#firstListing;
    this.#firstListing = undefined;
    return [this.takeSecretRead(), listing].filter((obstacle) => obstacle !== undefined);
  }

  /** Returns where the variables were first listed, as a copy does, which will never hold the secrets. */
  stopWatching(): string | undefined {
    this.#withheld.clear();
    return this.#listedAt;
  }

  /** Replaces the previous call's variables. */
  setForCall(variables: Variables): void {
    for (const name in this.#current) {
      if (Object.hasOwn(variables, name)) continue;
      if (Object.hasOwn(this.#lasting, name)) real[name] = this.#lasting[name];
      else delete real[name];
    }
    for (const name in variables) real[name] = variables[name];
    // User code may have put a copy in its place.
    const visible = process.env === this.#separated?.proxy ? this.#separated.target : process.env;
    if (visible !== real && !types.isProxy(visible)) {
      for (const name in this.#current) delete visible[name];
      Object.assign(visible, variables);
    }
    this.#current = variables;
  }

  /** From now on, a call that overlaps with others sees its own variables, over those that are set for all. */
  separateCalls(): void {
    const target = process.env;
    const ownValue = (name: string | symbol): string | undefined => {
      const variables = overlappingCall()?.variables;
      return variables && Object.hasOwn(variables, name) ? variables[name as string] : undefined;
    };
    const proxy = new Proxy(target, {
      get: (_, name) => ownValue(name) ?? Reflect.get(target, name),
      has: (_, name) => ownValue(name) !== undefined || Reflect.has(target, name),
      getOwnPropertyDescriptor: (_, name) => {
        const value = ownValue(name);
        if (value === undefined) return Reflect.getOwnPropertyDescriptor(target, name);
        return { value, writable: true, enumerable: true, configurable: true };
      },
      ownKeys: () => [...new Set([...Reflect.ownKeys(target), ...Object.keys(overlappingCall()?.variables ?? {})])],
      set: (_, name, value) => Reflect.set(target, name, value),
    });
    this.#separated = { proxy, target };
    process.env = proxy;
    syncBuiltinESMExports();
  }

  #noteRead(name: string): void {
    if (!this.#withheld.has(name) || Object.hasOwn(this.#current, name)) return;
    this.#firstRead ??= { kind: "secret", subject: name, place: placeOf(callers(DEEP), this.#root) };
  }

  /** Node lists them too, to hand them to a child process or a worker, which then lacks the secrets as well. */
  #noteListing(): void {
    const withheld = [...this.#withheld].filter((name) => !Object.hasOwn(this.#current, name));
    if (withheld.length === 0 || this.#firstListing) return;
    const stack = callers(DEEP);
    const wanted = LISTS_ONLY.get(stack[0]?.packageName ?? "");
    const missed = withheld.find((name) => wanted?.test(name) ?? true);
    if (!missed || stack.length === 0) return;
    this.#firstListing = { kind: "environment", subject: missed, place: placeOf(stack, this.#root) };
    this.#listedAt ??= this.#firstListing.place ?? "A package";
  }
}

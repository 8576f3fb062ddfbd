/** Lists all that one object holds, so that two lists can be compared value by value. It runs none of the user's code. */
import { hash } from "node:crypto";
import { types } from "node:util";
import type { Callable } from "../natives.ts";
import type { HiddenParts } from "./hidden-parts.ts";
import { authorOf, objectsOfPlatform } from "./platform.ts";

/** Names and values by turns. A name is the variable or the property that holds the value after it. */
export type State = unknown[];

/** Something holds state that cannot be read. The message says what it is. */
export class Unreadable extends Error {}

const MOST_ELEMENTS = 1_000_000;
const TypedArray = Object.getPrototypeOf(Uint8Array);

/** The classes written in C++ whose instances have no state but what is listed here. */
const READABLE_CLASSES = [
  Object,
  Array,
  Function,
  Error,
  Map,
  Set,
  WeakMap,
  WeakSet,
  WeakRef,
  Date,
  RegExp,
  Promise,
  ArrayBuffer,
  SharedArrayBuffer,
  DataView,
  TypedArray,
  Boolean,
  Number,
  String,
  Symbol,
  BigInt,
  FinalizationRegistry,
  ...Object.getOwnPropertyNames(Intl).map((name) => Reflect.get(Intl, name)),
];
const READABLE_PROTOTYPES = new Set<unknown>(READABLE_CLASSES.map(({ prototype }) => prototype));
/** A server's own parts. Requests reach a server in memory, so a call does not use them. */
const HARMLESS_CLASS_NAMES = new Set(["TCP", "ConnectionsList"]);
const ITERATOR_PROTOTYPES = new Set<unknown>([
  Iterator.prototype,
  Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype)),
]);

/** Whether the object may have parts that only the inspector can read. A literal or an array has none. */
export function mayHideParts(object: object): boolean {
  if (types.isProxy(object)) return !objectsOfPlatform().has(object);
  if (objectsOfPlatform().has(object)) return false;
  if (typeof object === "function") return authorOf(object as Callable) !== "agent";
  const prototype = Object.getPrototypeOf(object);
  return prototype !== Object.prototype && prototype !== Array.prototype && prototype !== null;
}

export function stateOf(object: object, hidden: HiddenParts | undefined): State {
  const state: State = [];
  // Looking at a proxy in any other way would run its handler.
  if (!types.isProxy(object)) {
    if (hidden) checkReadable(object, hidden);
    state.push("its prototype", Object.getPrototypeOf(object), "being extensible", Object.isExtensible(object));
    if (!ArrayBuffer.isView(object)) addProperties(state, object);
    addContent(state, object);
  }
  if (hidden) addHidden(state, object, hidden);
  return state;
}

function addProperties(state: State, object: object): void {
  if (Array.isArray(object) && object.length > MOST_ELEMENTS) throw new Unreadable("a very long array");
  for (const key of Reflect.ownKeys(object)) {
    const { value, get, set, writable, enumerable, configurable } = Reflect.getOwnPropertyDescriptor(object, key) ?? {};
    const flags = (writable ? 1 : 0) + (enumerable ? 2 : 0) + (configurable ? 4 : 0);
    state.push(key, get ?? value, key, flags);
    if (set) state.push(key, set);
  }
}

function addContent(state: State, object: object): void {
  if (types.isMap(object)) {
    Map.prototype.forEach.call(object, (value, key) => state.push("a Map", key, "a Map", value));
  } else if (types.isSet(object)) {
    Set.prototype.forEach.call(object, (value) => state.push("a Set", value));
  } else if (types.isDate(object)) {
    state.push("a Date", Date.prototype.getTime.call(object));
  } else if (types.isAnyArrayBuffer(object)) {
    state.push("a buffer", object.byteLength > 0 ? hash("sha1", new Uint8Array(object)) : "");
  } else if (ArrayBuffer.isView(object)) {
    // Only the view's own range counts: small Buffers share one block with all that Node allocates later.
    state.push("a buffer", hash("sha1", object as Uint8Array));
  }
}

function addHidden(state: State, object: object, hidden: HiddenParts): void {
  for (const [name, value] of hidden) {
    if (name === "[[Scopes]]") addVariables(state, object, value as Scope[]);
    else if (name === "[[BoundArgs]]") addEach(state, "a bound argument", value as unknown[]);
    else if (name === "[[Entries]]") addWeakEntries(state, object, value as { key?: unknown; value: unknown }[]);
    // A buffer's other parts are views of it, which the inspector makes anew each time.
    else if (!types.isAnyArrayBuffer(object)) state.push(name.split(" ")[0], value);
  }
}

interface Scope {
  description: string;
  object: Record<string, unknown>;
}

function addVariables(state: State, owner: object, all: Scope[]): void {
  const scopes = Array.from(all).filter(({ description }) => description !== "Global");
  // A function that Node has made, as `promisify` does, may hold the user's. Its outermost scope is that of one of
  // Node's modules, whose variables change with all that a process does.
  const isNodes = typeof owner === "function" && authorOf(owner as Callable) === "node";
  const closures = scopes.filter(({ description }) => description !== "Script");
  for (const { object } of isNodes ? closures.slice(0, -1) : scopes) {
    for (const name of Object.keys(object)) state.push(name, object[name]);
  }
}

function addEach(state: State, name: string, values: unknown[]): void {
  for (const value of Array.from(values)) state.push(name, value);
}

function addWeakEntries(state: State, object: object, entries: { key?: unknown; value: unknown }[]): void {
  if (!types.isWeakMap(object) && !types.isWeakSet(object)) return;
  for (const { key, value } of Array.from(entries)) addEach(state, "a WeakMap or WeakSet", [key, value]);
}

function checkReadable(object: object, hidden: HiddenParts): void {
  if (hidden.get("[[PromiseState]]") === "pending") throw new Unreadable("a promise that has not settled");
  if (typeof object === "function") {
    checkFunction(object as Callable, hidden);
    checkPrivateFields(object as Callable);
    return;
  }
  if (isPrototype(object)) return;
  const chain = prototypesOf(object);
  if (chain.some((prototype) => ITERATOR_PROTOTYPES.has(prototype))) throw new Unreadable("an iterator");
  if (chain.some((prototype) => READABLE_PROTOTYPES.has(prototype) && prototype !== Object.prototype)) return;
  const nativeClass = chain.map(nativeClassOf).find(Boolean);
  if (!nativeClass || nativeClass === Object || HARMLESS_CLASS_NAMES.has(nativeClass.name)) return;
  throw new Unreadable(`a ${nativeClass.name}, whose state is in native code`);
}

/** V8 makes nameless functions that keep state, such as a promise's `resolve`, and numbers those of WebAssembly. */
function checkFunction(target: Callable, hidden: HiddenParts): void {
  if (hidden.has("[[TargetFunction]]") || authorOf(target) !== "native") return;
  const name = Reflect.getOwnPropertyDescriptor(target, "name")?.value;
  if (/^\d*$/.test(name ?? "")) throw new Unreadable("a function whose state is in native code");
}

/** A class adds its private fields to whatever its parent's constructor returns, even a literal, which is not inspected. */
function checkPrivateFields(target: Callable): void {
  const textOf = (owner: object): string => Function.prototype.toString.call(owner);
  const isUsers = (owner: object): boolean => typeof owner === "function" && authorOf(owner as Callable) === "function";
  const parents = prototypesOf(target).filter(isUsers);
  if (parents.some((parent) => textOf(parent).includes("return")) && textOf(target).includes("#")) {
    throw new Unreadable("a class that may add private fields to any object");
  }
}

function prototypesOf(object: object): object[] {
  const chain: object[] = [];
  for (let next = Object.getPrototypeOf(object); next && !types.isProxy(next); next = Object.getPrototypeOf(next)) {
    chain.push(next);
  }
  return chain;
}

function classOf(prototype: object): Callable | undefined {
  const owner: unknown = Reflect.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  return typeof owner === "function" && !types.isProxy(owner) ? (owner as Callable) : undefined;
}

function nativeClassOf(prototype: object): Callable | undefined {
  const owner = classOf(prototype);
  return owner && authorOf(owner) === "native" ? owner : undefined;
}

function isPrototype(object: object): boolean {
  const parent = Object.getPrototypeOf(object);
  // Each generator function has an empty prototype of its own, below the one that all generators share.
  const isOfGenerators = !types.isGeneratorObject(object) && Object.hasOwn(parent ?? {}, "throw");
  return isOfGenerators || classOf(object)?.prototype === object;
}

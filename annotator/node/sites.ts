/**
 * Makes a file hand each of its functions to the agent as it is created, so that the agent can have V8 compile them.
 * Each inserted call of `__fw` is a *site*. Its first argument is the site's number, under which the manifest lists the
 * functions that it hands over, and it returns its second argument.
 *
 *   function f() {}            __fw(0, f); function f() {}
 *   const f = () => {}         const f = () => {}, {} = __fw(0, f)
 *   a.f = () => {}             __fw(0, a.f = () => {})
 *   list.map((x) => x)         list.map(__fw(0, (x) => x))
 *   (f = () => {}) => {}       (f = __fw(0, {"f": () => {}}["f"])) => {}
 *   { f() {} }                 __fw(0, { f() {} })
 *   class A { f() {} }         class A { static { __fw(0, this) } f() {} }
 *
 * Each form leaves the function where the language gives it its name.
 */

import { type Manifest, RECORDER, type UserFunction } from "@fireworks/core";
import type { AnyNode, Class, MethodDefinition, ObjectExpression, Property } from "acorn";
import { constantText, isFunction, lastName } from "./outline.ts";
import type { Parsed } from "./parse.ts";
import type { Splicer } from "./splicer.ts";
import { walk } from "./walk.ts";

const LOOP = /^(For|ForIn|ForOf|While|DoWhile)Statement$/;

/** Numbers the sites of all files, and keeps the functions' names apart. */
export class SiteTable {
  readonly sites: Manifest["sites"] = [];
  readonly skipped: Manifest["skipped"] = [];
  readonly #uses = new Map<string, number>();

  add(functions: UserFunction[]): number {
    this.sites.push(functions);
    return this.sites.length - 1;
  }

  uniqueName(name: string | undefined, place: string): string {
    const wanted = name && !this.#uses.has(name) ? name : `${name ?? "anonymous"} (${place})`;
    const uses = (this.#uses.get(wanted) ?? 0) + 1;
    this.#uses.set(wanted, uses);
    return uses === 1 ? wanted : `${wanted} #${uses}`;
  }
}

export interface SiteContext {
  parsed: Parsed;
  splicer: Splicer;
  table: SiteTable;
  /** The user's `file:line`. */
  placeOf(node: AnyNode): string;
  /** Whether a top-level statement is the transpiler's own. */
  isGenerated(statement: AnyNode): boolean;
}

export function insertSites(context: SiteContext): void {
  new SiteWriter(context).run();
}

class SiteWriter {
  readonly #context: SiteContext;
  readonly #splicer: Splicer;
  readonly #withLoops = new Set<AnyNode | undefined>();
  readonly #hoisted = new Map<AnyNode, string[]>();

  constructor(context: SiteContext) {
    this.#context = context;
    this.#splicer = context.splicer;
  }

  run(): void {
    walk(this.#context.parsed.tree, (node, ancestors) => {
      if (ancestors[1] && this.#context.isGenerated(ancestors[1])) return;
      if (LOOP.test(node.type)) this.#withLoops.add(ancestors.findLast(isFunction));
      else if (node.type === "FunctionDeclaration") this.#declaration(node, ancestors);
      else if (isFunction(node)) this.#expression(node, ancestors);
      else if (node.type === "ObjectExpression") this.#object(node, ancestors);
      else if (node.type === "ClassDeclaration" || node.type === "ClassExpression") this.#class(node, ancestors);
      const statements = this.#hoisted.get(node);
      if (statements) this.#splicer.atStartOf(node as AnyNode & { body: AnyNode[] }, statements.join(" "));
    });
  }

  #declaration(node: AnyNode & { type: "FunctionDeclaration" }, ancestors: AnyNode[]): void {
    const isExported = ancestors.at(-2)?.type.startsWith("Export");
    const parent = ancestors.at(isExported ? -3 : -2) as AnyNode;
    if (!node.id) {
      // An anonymous default export has no binding to hand over, so it gets one, and then its proper name back.
      const binding = `${RECORDER}_default`;
      const head = this.#context.parsed.code.slice(node.start, node.body.start);
      const parameters = head.replace(/\/\*.*?\*\/|\/\/.*/gs, (comment) => " ".repeat(comment.length)).indexOf("(");
      if (parameters < 0) return;
      this.#splicer.before(node.start + parameters, binding);
      this.#hoist(parent, `${RECORDER}.nameDefault(${this.#handOver(node, "default", binding)});`);
    } else if (/^(Program|BlockStatement|StaticBlock)$/.test(parent.type)) {
      this.#hoist(parent, `${this.#handOver(node, node.id.name, node.id.name)};`);
    } else if (parent.type === "SwitchCase") {
      this.#splicer.after(node.end, `${this.#handOver(node, node.id.name, node.id.name)};`);
    } else {
      this.#skip(node, node.id.name, "it is declared outside a block");
    }
  }

  #expression(node: AnyNode, ancestors: AnyNode[]): void {
    const parent = ancestors.at(-2) as AnyNode;
    // Objects and classes hand over their own members.
    if (parent.type === "MethodDefinition" || (parent.type === "Property" && parent.value === node)) return;
    if (runsOnceAtLoad(node, ancestors) || isReexportLoop(parent, this.#context.parsed.code)) return;

    const ownName = node.type === "FunctionExpression" ? node.id?.name : undefined;
    const open = (name: string | undefined): string => this.#open([this.#describe(node, ownName ?? name)]);
    const given = givenName(node, parent);
    if (parent.type === "AssignmentExpression" && parent.operator === "=" && parent.right === node) {
      this.#wrap(parent, ancestors, open(lastName(parent.left)), ")");
    } else if (parent.type === "VariableDeclarator" && given && takesAnotherDeclarator(ancestors)) {
      this.#splicer.after(parent.end, `, {} = ${open(given)}${given})`);
    } else if (ownName || given === undefined) {
      this.#wrap(node, ancestors, open(keptName(parent)), ")");
    } else if (given === null || given === "__proto__") {
      this.#skip(node, undefined, "its name is computed");
    } else {
      const key = JSON.stringify(given).replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
      this.#wrap(node, ancestors, `${open(given)}{${key}: `, `}[${key}])`);
    }
  }

  #object(node: ObjectExpression, ancestors: AnyNode[]): void {
    const parent = ancestors.at(-2) as AnyNode;
    // Node finds a CommonJS module's named exports by the exact text of `defineProperty(exports, ...)` calls.
    if (parent.type === "CallExpression" && lastName(parent.callee) === "defineProperty") {
      if (parent.arguments[0] && lastName(parent.arguments[0]) === "exports") return;
    }
    const isAssigned = parent.type === "AssignmentExpression" && parent.operator === "=" && parent.right === node;
    const owner = isAssigned ? lastName(parent.left) : givenName(node, parent);
    const prefix = owner && owner !== "exports" && owner !== "default" ? `${owner}.` : "";
    const functions = node.properties.flatMap((item) =>
      item.type === "Property" && isFunction(item.value) ? this.#member(item, prefix, false) : [],
    );
    if (functions.length > 0) this.#wrap(isAssigned ? parent : node, ancestors, this.#open(functions), ")");
  }

  #class(node: Class & AnyNode, ancestors: AnyNode[]): void {
    const name = node.id?.name ?? givenName(node, ancestors.at(-2) as AnyNode) ?? undefined;
    const prefix = name ? `${name}.` : "";
    const functions = node.body.body.flatMap((item) => {
      if (item.type !== "MethodDefinition") return [];
      if (item.kind === "constructor") return [this.#describe(item.value, name)];
      if (item.key.type !== "PrivateIdentifier") return this.#member(item, prefix, !item.static);
      this.#privateMethod(item, `#${item.key.name}`, prefix);
      return [];
    });
    if (functions.length > 0) this.#splicer.before(node.body.start + 1, `static { ${this.#open(functions)}this) }`);
  }

  /** Only an instance leads to a private method, so it hands itself over when it is called. */
  #privateMethod({ kind, value }: MethodDefinition, key: string, prefix: string): void {
    if (kind !== "method") {
      this.#skip(value, prefix + key, "a private accessor is compiled only as part of its callers");
      return;
    }
    const site = this.#context.table.add([this.#describe(value, prefix + key)]);
    const statement = `if (${RECORDER}.wants(${site})) try { ${RECORDER}(${site}, this.${key}) } catch {}`;
    this.#splicer.atStartOf(value.body, statement);
  }

  #member(item: Property | MethodDefinition, prefix: string, onPrototype: boolean): UserFunction[] {
    const key = item.computed ? constantText(item.key) : lastName(item.key);
    if (key === undefined) {
      this.#skip(item.value, undefined, "its name is computed");
      return [];
    }
    const slot = item.kind === "get" || item.kind === "set" ? item.kind : "value";
    const name = slot === "value" ? prefix + key : `${slot} ${prefix}${key}`;
    return [{ ...this.#describe(item.value, name), member: { key, slot, onPrototype } }];
  }

  #describe(node: AnyNode, name: string | undefined): UserFunction {
    const { table, placeOf } = this.#context;
    return { name: table.uniqueName(name, placeOf(node)), hasLoop: this.#withLoops.has(node) };
  }

  #skip(node: AnyNode, name: string | undefined, reason: string): void {
    this.#context.table.skipped.push({ name: this.#describe(node, name).name, reason });
  }

  /** A whole site, for a function that the variable `binding` holds. */
  #handOver(node: AnyNode, name: string, binding: string): string {
    return `${this.#open([this.#describe(node, name)])}${binding})`;
  }

  /** Adds a site to the table, and gives its text up to the second argument. The caller writes the rest. */
  #open(functions: UserFunction[]): string {
    return `${RECORDER}(${this.#context.table.add(functions)}, `;
  }

  /** A declared function exists from the start of its block, so that is where it is handed over. */
  #hoist(block: AnyNode, statement: string): void {
    const statements = this.#hoisted.get(block);
    if (statements) statements.push(statement);
    else this.#hoisted.set(block, [statement]);
  }

  #wrap(node: AnyNode, ancestors: AnyNode[], opening: string, closing: string): void {
    // `new __fw(0, f)` would construct the recorder.
    const isConstructed = ancestors.some(
      (outer) => outer.type === "NewExpression" && outer.callee.start === node.start,
    );
    this.#splicer.before(node.start, isConstructed ? `(${opening}` : opening);
    this.#splicer.after(node.end, isConstructed ? `${closing})` : closing);
  }
}

/** The name that the language gives an anonymous function in this position: null if it is known only at run time. */
function givenName(node: AnyNode, parent: AnyNode): string | null | undefined {
  const identifier = (target: AnyNode): string | undefined => (target.type === "Identifier" ? target.name : undefined);
  switch (parent.type) {
    case "VariableDeclarator":
      return parent.init === node ? identifier(parent.id) : undefined;
    case "AssignmentPattern":
      return identifier(parent.left);
    case "AssignmentExpression":
      return /^(\|\||&&|\?\?)?=$/.test(parent.operator) ? identifier(parent.left) : undefined;
    case "PropertyDefinition":
      if (parent.value !== node) return undefined;
      return (parent.computed ? constantText(parent.key) : lastName(parent.key)) ?? null;
    case "ExportDefaultDeclaration":
      return "default";
    default:
      return undefined;
  }
}

/** The name in esbuild's `__name(() => {}, "f")`. */
function keptName(parent: AnyNode): string | undefined {
  const isKept = parent.type === "CallExpression" && lastName(parent.callee) === "__name";
  return isKept && parent.arguments[1] ? constantText(parent.arguments[1]) : undefined;
}

function takesAnotherDeclarator(ancestors: AnyNode[]): boolean {
  const declaration = ancestors.at(-3);
  const isPlain = declaration?.type === "VariableDeclaration" && !declaration.kind.endsWith("using");
  return isPlain && ancestors.at(-4)?.type !== "ForInStatement";
}

function runsOnceAtLoad(node: AnyNode, ancestors: AnyNode[]): boolean {
  const parent = ancestors.at(-2);
  const isCalledAtOnce = parent?.type === "CallExpression" && parent.callee === node;
  return isCalledAtOnce && ancestors.filter(isFunction).length === 1;
}

/** Babel's `Object.keys(other).forEach(function (key) { exports[key] = ... })`, which Node recognises by its text. */
function isReexportLoop(parent: AnyNode, code: string): boolean {
  if (parent.type !== "CallExpression" || lastName(parent.callee) !== "forEach") return false;
  return code.startsWith("Object.keys(", parent.start) && code.slice(parent.start, parent.end).includes("__esModule");
}

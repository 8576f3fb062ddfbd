import type { AnyNode, Program } from "acorn";
import { walk } from "./walk.ts";

/** What a file imports, declares and does at its top level. */
export interface Outline {
  /** Each specifier, with the node that first names it. */
  imports: Map<string, AnyNode>;
  hasComputedImport: boolean;
  /** It has top-level await or `import.meta`, which CommonJS cannot express. */
  mustBeModule: boolean;
  /** It calls `x.listen()` or `serve()`. */
  listens: boolean;
  declared: Set<string>;
  /** Names that it calls outside any function, as a program calls its own `main()`. */
  calledAtTopLevel: Set<string>;
  exported: Set<string>;
  /** Every variable that it names. */
  used: Set<string>;
  functionNames: Set<string>;
}

type Visitors = { [Node in AnyNode as Node["type"]]?: (node: Node, ancestors: AnyNode[]) => void };

export const isFunction = (node: AnyNode): boolean => /^(Arrow)?Function(Expression|Declaration)$/.test(node.type);

export function outline(tree: Program): Outline {
  const found: Outline = {
    imports: new Map(),
    hasComputedImport: false,
    mustBeModule: false,
    listens: false,
    declared: new Set(tree.body.flatMap(declaredNames)),
    calledAtTopLevel: new Set(),
    exported: new Set(),
    used: new Set(),
    functionNames: new Set(),
  };
  const addImport = (source: AnyNode | null | undefined): void => {
    if (!source) return;
    const specifier = constantText(source);
    if (specifier === undefined) found.hasComputedImport = true;
    else if (!found.imports.has(specifier)) found.imports.set(specifier, source);
  };
  const addAwait = (awaits: boolean, ancestors: AnyNode[]): void => {
    found.mustBeModule ||= awaits && !ancestors.some(isFunction);
  };
  const addFunctionName = (id: AnyNode | null | undefined): void => {
    if (id?.type === "Identifier") found.functionNames.add(id.name);
  };
  const visitors: Visitors = {
    ImportDeclaration: (node) => addImport(node.source),
    ImportExpression: (node) => addImport(node.source),
    ExportAllDeclaration: (node) => addImport(node.source),
    ExportNamedDeclaration(node) {
      addImport(node.source);
      for (const name of declaredNames(node)) found.exported.add(name);
      for (const { exported } of node.specifiers) found.exported.add(lastName(exported) ?? "");
    },
    AssignmentExpression({ left, right }) {
      if (lastName(left) === "exports" && right.type === "ObjectExpression") {
        for (const item of right.properties) {
          if (item.type === "Property") found.exported.add(lastName(item.key) ?? "");
        }
      } else if (left.type === "MemberExpression" && lastName(left.object) === "exports") {
        found.exported.add(lastName(left) ?? "");
      }
    },
    CallExpression({ callee, arguments: [first] }, ancestors) {
      const name = lastName(callee);
      if (name === "listen" || name === "serve") found.listens = true;
      if (callee.type !== "Identifier") return;
      if (name === "require") addImport(first);
      if (!ancestors.some(isFunction)) found.calledAtTopLevel.add(callee.name);
    },
    AwaitExpression: (_node, ancestors) => addAwait(true, ancestors),
    ForOfStatement: (node, ancestors) => addAwait(node.await, ancestors),
    MetaProperty(node) {
      found.mustBeModule ||= node.meta.name === "import";
    },
    Identifier(node) {
      found.used.add(node.name);
    },
    FunctionDeclaration: (node) => addFunctionName(node.id),
    FunctionExpression: (node) => addFunctionName(node.id),
    ClassDeclaration: (node) => addFunctionName(node.id),
    ClassExpression: (node) => addFunctionName(node.id),
    VariableDeclarator({ id, init }) {
      if (init && (isFunction(init) || init.type === "ClassExpression")) addFunctionName(id);
    },
  };
  walk(tree, (node, ancestors) => visitors[node.type]?.(node as never, ancestors));
  return found;
}

/** `c` for each of `c`, `"c"`, `a.b.c` and `a["c"]`. */
export function lastName(node: AnyNode): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type === "PrivateIdentifier") return `#${node.name}`;
  if (node.type === "MemberExpression") return node.computed ? constantText(node.property) : lastName(node.property);
  return constantText(node);
}

export function constantText(node: AnyNode): string | undefined {
  if (node.type === "Literal" && /^(string|number|bigint)$/.test(typeof node.value)) return String(node.value);
  if (node.type === "TemplateLiteral" && node.expressions.length === 0) {
    return node.quasis[0]?.value.cooked ?? undefined;
  }
  return undefined;
}

function declaredNames(node: AnyNode | null | undefined): string[] {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "FunctionDeclaration":
    case "ClassDeclaration":
    case "VariableDeclarator":
      return declaredNames(node.id);
    case "VariableDeclaration":
      return node.declarations.flatMap(declaredNames);
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return /Declaration$/.test(node.declaration?.type ?? "") ? declaredNames(node.declaration) : [];
    case "ImportDeclaration":
      return node.specifiers.map(({ local }) => local.name);
    case "ObjectPattern":
      return node.properties.flatMap((item) => declaredNames(item.type === "Property" ? item.value : item));
    case "ArrayPattern":
      return node.elements.flatMap(declaredNames);
    case "AssignmentPattern":
      return declaredNames(node.left);
    case "RestElement":
      return declaredNames(node.argument);
    default:
      return [];
  }
}

import type { AnyNode } from "acorn";
import { base } from "acorn-walk";

type Descend = (
  node: AnyNode,
  state: undefined,
  visit: (child: AnyNode, state: undefined, as?: string) => void,
) => void;

/**
 * Visits each node after its children. `ancestors` ends with the node itself.
 * It keeps its own stack, since a long chain of calls or operators nests deeper than recursion can follow.
 */
export function walk(root: AnyNode, visit: (node: AnyNode, ancestors: AnyNode[]) => void): void {
  const ancestors: AnyNode[] = [];
  const waiting = [root];
  for (let node = waiting.at(-1); node; node = waiting.at(-1)) {
    if (node === ancestors.at(-1)) {
      visit(node, ancestors);
      ancestors.pop();
      waiting.pop();
    } else {
      ancestors.push(node);
      for (const child of childrenOf(node).reverse()) waiting.push(child);
    }
  }
}

/** acorn-walk may visit a node again under another kind, such as "Function", on its way to the real children. */
function childrenOf(node: AnyNode, kind: string = node.type, children: AnyNode[] = []): AnyNode[] {
  (Reflect.get(base, kind) as Descend)(node, undefined, (child, _, as) => {
    if (child === node) childrenOf(node, as, children);
    else children.push(child);
  });
  return children;
}

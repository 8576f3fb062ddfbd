import type { ModuleFormat } from "@fireworks/core";
import { type Program, parse } from "acorn";
import { sourceError } from "../src/source-error.ts";

export interface Parsed {
  code: string;
  tree: Program;
  format: ModuleFormat;
  /** Where statements end without a semicolon. */
  impliedSemicolons: Set<number>;
}

type AcornError = SyntaxError & { pos: number; loc: { line: number; column: number } };

/** Tries each format in turn, as Node does. If none fits, the attempt that got furthest has the real fault. */
export function parseScript(file: string, code: string, formats: ModuleFormat[]): Parsed {
  let furthest: AcornError | undefined;
  for (const format of formats) {
    const impliedSemicolons = new Set<number>();
    try {
      const tree = parse(code, {
        ecmaVersion: "latest",
        sourceType: format,
        locations: true,
        onInsertedSemicolon: (end) => impliedSemicolons.add(end),
      });
      if (format === "commonjs" && formats.includes("module") && redeclaresModuleVariable(tree)) continue;
      return { code, tree, format, impliedSemicolons };
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      if (!furthest || (error as AcornError).pos > furthest.pos) furthest = error as AcornError;
    }
  }
  const { loc, message } = furthest as AcornError;
  throw sourceError({ file, ...loc, message: message.replace(/ \(\d+:\d+\)$/, "") }, code);
}

/** `const require = ...` is an error in CommonJS, which makes Node take the file for an ES module. */
function redeclaresModuleVariable({ body }: Program): boolean {
  return body.some(
    (node) =>
      node.type === "VariableDeclaration" &&
      node.kind !== "var" &&
      node.declarations.some(
        ({ id }) => id.type === "Identifier" && /^(require|module|exports|__dirname|__filename)$/.test(id.name),
      ),
  );
}

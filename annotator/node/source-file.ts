import { SourceMap } from "node:module";
import type { ModuleFormat } from "@fireworks/core";
import remapping from "@jridgewell/remapping";
import type { AnyNode } from "acorn";
import type MagicString from "magic-string";
import type { FunctionFolder } from "../src/function-folder.ts";
import { lastName, type Outline, outline } from "./outline.ts";
import { type Parsed, parseScript } from "./parse.ts";
import { isInModulePackage } from "./project-config.ts";
import { extensionOf, needsTranspiling } from "./resolve.ts";
import { type TranspileOptions, transpile } from "./transpile.ts";

/** One of the user's files, as JavaScript. */
export class SourceFile {
  readonly file: string;
  readonly parsed: Parsed;
  readonly outline: Outline;
  /** The format that its extension or its package.json demands. */
  readonly demandedFormat: ModuleFormat | undefined;
  readonly #map: string | undefined;
  readonly #positions: SourceMap | undefined;

  private constructor(file: string, code: string, demanded: ModuleFormat | undefined, map?: string) {
    this.file = file;
    this.demandedFormat = demanded;
    // The transpiler may have left `import` in a file that is yet to become CommonJS.
    const isSettled = demanded === "module" || (demanded && !map);
    this.parsed = parseScript(file, code, isSettled ? [demanded] : ["commonjs", "module"]);
    this.outline = outline(this.parsed.tree);
    this.#map = map;
    this.#positions = map ? new SourceMap(JSON.parse(map)) : undefined;
  }

  static async read(folder: FunctionFolder, file: string, options: TranspileOptions): Promise<SourceFile> {
    const source = folder.read(file) ?? "";
    const demanded = demandedFormat(folder, file);
    if (!needsTranspiling(file)) return new SourceFile(file, source, demanded);

    const { code, map } = await transpile(file, source, options);
    const read = new SourceFile(file, code, demanded, map);
    // esbuild numbers a name that shadows another, which would change that function's `name`.
    const isRenamed = [...read.outline.functionNames].some((name) => /\d$/.test(name) && !source.includes(name));
    return isRenamed && !options.keepNames ? SourceFile.read(folder, file, { ...options, keepNames: true }) : read;
  }

  get transpiled(): boolean {
    return this.#map !== undefined;
  }

  lineOf(node: AnyNode): number {
    const { line = 1, column = 0 } = node.loc?.start ?? {};
    const origin = this.#positions?.findEntry(line - 1, column);
    return origin && "originalLine" in origin ? origin.originalLine + 1 : line;
  }

  /** Whether a top-level statement is one of esbuild's helpers, or its list of exports. */
  isGenerated(statement: AnyNode): boolean {
    if (!this.transpiled) return false;
    if (statement.type === "VariableDeclaration") {
      return statement.kind === "var" && statement.declarations.every(({ id }) => lastName(id)?.startsWith("__"));
    }
    const call = statement.type === "ExpressionStatement" ? statement.expression : undefined;
    return call?.type === "CallExpression" && lastName(call.callee) === "__export";
  }

  /** The comment that maps `annotated` back to the user's text. JavaScript keeps its lines, and needs none. */
  mapComment(annotated: MagicString): string {
    if (!this.#map) return "";
    const outer = annotated.generateMap({ hires: "boundary", source: this.file }).toString();
    const chained = remapping([outer, this.#map], () => null, { excludeContent: true }).toString();
    return `\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(chained).toString("base64")}\n`;
  }
}

function demandedFormat(folder: FunctionFolder, file: string): ModuleFormat | undefined {
  const extension = extensionOf(file);
  if (/^\.c[jt]s$/.test(extension)) return "commonjs";
  return /^\.m[jt]s$/.test(extension) || isInModulePackage(folder, file) ? "module" : undefined;
}

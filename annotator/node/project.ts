/**
 * Annotates a Node.js function. Its files are read and transpiled (module-graph.ts), and each is made to hand its
 * functions to the guest agent (sites.ts). The results go under `.fw`, with a manifest that tells the agent which to
 * load in place of each file of the user's. Those files stay as they are.
 */
import { writeFileSync } from "node:fs";
import path from "node:path";
import { type BundleEntry, CLOSING, MANIFEST_PATH, type Manifest, MIB, OPENING, RECORDER } from "@fireworks/core";
import type MagicString from "magic-string";
import type { FunctionFolder } from "../src/function-folder.ts";
import { type Module, readModules } from "./module-graph.ts";
import { packageOf } from "./resolve.ts";
import { insertSites, SiteTable } from "./sites.ts";
import type { SourceFile } from "./source-file.ts";
import { Splicer } from "./splicer.ts";

/** Past this, a file is a bundle of libraries, whose functions are mostly not the user's. */
const MAX_JIT_FILE_BYTES = 1 * MIB;
const USUAL_HANDLERS = ["main", "handler", "lambda_handler"];

/** TypeScript that is written for a bundler uses these beside `import`. */
const COMMONJS_VARIABLES = {
  require: 'process.getBuiltinModule("module").createRequire(import.meta.url)',
  __dirname: "import.meta.dirname",
  __filename: "import.meta.filename",
};

interface Output {
  manifest: Manifest;
  texts: { source: SourceFile; text: MagicString; output: string }[];
  imports: string[];
  warnings: string[];
}

export async function annotateNode(
  folder: FunctionFolder,
  entry: BundleEntry,
  jit: boolean,
): Promise<Pick<Output, "imports" | "warnings">> {
  const { manifest, texts, imports, warnings } = await annotateModules(folder, entry, jit);
  folder.emptyOutput(path.basename(path.dirname(MANIFEST_PATH)));
  for (const { source, text, output } of texts) {
    writeFileSync(path.join(folder.root, output), text.toString() + source.mapComment(text));
  }
  writeFileSync(path.join(folder.root, MANIFEST_PATH), JSON.stringify(manifest));
  return { imports, warnings };
}

export async function showNode(folder: FunctionFolder, file: string): Promise<string> {
  const { texts } = await annotateModules(folder, { file }, true);
  return String(texts[0]?.text).replaceAll(OPENING, "").replaceAll(CLOSING, "");
}

async function annotateModules(folder: FunctionFolder, entry: BundleEntry, jit: boolean): Promise<Output> {
  const { handler, workFolder, server } = entry;
  const warnings: string[] = [];
  const modules = await readModules(folder, entry, warnings);
  const isServer = handler === undefined && (server !== undefined || startsServer(modules));
  const table = new SiteTable();
  const manifest: Manifest = { files: {}, sites: table.sites, skipped: table.skipped, isServer, workFolder, server };

  const texts = modules.map(({ source, imports }, index) => {
    const splicer = new Splicer(source.parsed);
    if (jit) annotateFunctions(source, splicer, table);
    const prologue = commonJsVariables(source);
    if (index === 0) prologue.push(...entryPrologue(source, handler, isServer));
    if (prologue.length > 0) splicer.atStartOf(source.parsed.tree, prologue.join(" "));
    const output = path.join(path.dirname(MANIFEST_PATH), `${index}.js`);
    manifest.files[source.file] = { output, format: source.parsed.format, transpiled: source.transpiled, imports };
    return { source, text: splicer.finish(), output };
  });

  return { manifest, texts, imports: importedPackages(modules), warnings };
}

/** A file that no import names counts only if some import is computed. Otherwise it is likely to be a test or a tool. */
function importedPackages(modules: Module[]): string[] {
  const hasComputedImport = modules.some(({ source }) => source.outline.hasComputedImport);
  const packages = new Set<string>();
  for (const { imports, isNamed } of modules) {
    if (!isNamed && !hasComputedImport) continue;
    for (const [specifier, { file }] of Object.entries(imports)) {
      const name = file ? undefined : packageOf(specifier);
      if (name) packages.add(name);
    }
  }
  return [...packages].sort();
}

function annotateFunctions(source: SourceFile, splicer: Splicer, table: SiteTable): void {
  const { file, parsed } = source;
  const reason = reasonToLeaveAlone(source);
  if (reason) {
    table.skipped.push({ name: file, reason });
    return;
  }
  insertSites({
    parsed,
    splicer,
    table,
    placeOf: (node) => `${file}:${source.lineOf(node)}`,
    isGenerated: (statement) => source.isGenerated(statement),
  });
}

function reasonToLeaveAlone({ parsed: { code } }: SourceFile): string | undefined {
  if (code.length > MAX_JIT_FILE_BYTES) {
    return `the file is over ${MAX_JIT_FILE_BYTES / MIB} MB, so V8 chooses what to compile`;
  }
  if (/["']use asm["']/.test(code)) return "the file holds asm.js, which V8 compiles by itself";
  return undefined;
}

/** A program that listens and has no handler, or whose `main` is its own start-up code. */
function startsServer(modules: Module[]): boolean {
  const { declared, exported, calledAtTopLevel } = (modules[0] as Module).source.outline;
  const isHandler = (name: string): boolean =>
    (declared.has(name) || exported.has(name)) && !calledAtTopLevel.has(name);
  // `handler` is also what people call the listener that they give to `createServer`.
  const hasHandler = USUAL_HANDLERS.some((name) => isHandler(name) && (name === "main" || exported.has(name)));
  return !hasHandler && modules.some(({ source, isNamed }) => isNamed && source.outline.listens);
}

/** A server is told that it is the main program. Any other entry shows the agent its handler, even if not exported. */
function entryPrologue({ outline, parsed }: SourceFile, handler: string | undefined, isServer: boolean): string[] {
  if (isServer) {
    const mayReadImportMeta = parsed.format === "module" && outline.mustBeModule;
    return mayReadImportMeta ? ["import.meta.main = true;"] : [];
  }
  const wanted = handler === undefined ? USUAL_HANDLERS : handler.split(".", 1);
  const readers = wanted.filter((name) => outline.declared.has(name)).map((name) => `${name}: () => ${name}`);
  return readers.length > 0 ? [`${RECORDER}.declare({ ${readers.join(", ")} });`] : [];
}

function commonJsVariables({ transpiled, parsed, outline }: SourceFile): string[] {
  if (!transpiled || parsed.format !== "module") return [];
  return Object.entries(COMMONJS_VARIABLES)
    .filter(([name]) => outline.used.has(name) && !outline.declared.has(name))
    .map(([name, value]) => `var ${name} = ${value};`);
}

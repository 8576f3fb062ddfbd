/** Where a Node.js project starts, by what its package.json says and by convention. */
import path from "node:path";
import type { BundleEntry } from "@fireworks/core";
import { parseArgsStringToArgv } from "string-argv";
import { type PackageJson, readPackageJson } from "../node/project-config.ts";
import { isScript, packageFolder, resolveFile, SCRIPT_EXTENSIONS } from "../node/resolve.ts";
import { withMetadata } from "./decorator-metadata.ts";
import type { FunctionFolder } from "./function-folder.ts";

export const NODE_STEMS = ["index", "main", "app", "handler", "server"];
const NAMES = NODE_STEMS.flatMap((stem) => SCRIPT_EXTENSIONS.map((extension) => stem + extension));

/** The servers that frameworks build, by the package that shows the framework to be in use. */
const BUILT_SERVERS: Record<string, string> = {
  nuxt: ".output/server/index.mjs",
  nitro: ".output/server/index.mjs",
  nitropack: ".output/server/index.mjs",
  vinxi: ".output/server/index.mjs",
  "@sveltejs/adapter-node": "build/index.js",
  "@astrojs/node": "dist/server/entry.mjs",
};
/** Programs of packages that serve the app in their own process. Others, such as nodemon, only start a file of the user's. */
const SERVING_PROGRAMS = ["next", "react-router-serve", "remix-serve"];
const RUNNERS = ["node", "tsx", "ts-node"];
/** Node's flags whose value is the next word. */
const FLAGS_WITH_VALUE = /^(?:-r|--require|--import|--loader|--env-file|-C|--conditions)$/;

/** The only start scripts that were read when versions had no bundles. Such a version must keep the entry that it had. */
const FORMAT_1_START = /^(?:node|tsx|ts-node) (?:-\S+ )*\S+$/;

type Start = Pick<BundleEntry, "file" | "server">;

interface Command {
  variables: Record<string, string>;
  program: string;
  words: string[];
}

/** `work` is the folder of the function's own package. */
export function usualNodeEntry(folder: FunctionFolder, work: string, isOfFormat1 = false): Start | undefined {
  const manifest = readPackageJson(folder, work) ?? {};
  const { main, scripts = {} } = manifest;
  const names = ["start", "start:prod", ...Object.keys(scripts).filter((name) => name.startsWith("serve:ssr"))];
  const lines = isOfFormat1
    ? [scripts.start].filter((line) => FORMAT_1_START.test(String(line)))
    : names.map((name) => scripts[name]);
  const commands = lines.flatMap((line) => readCommand(line) ?? []);
  const inWork = (file: string | undefined): string | undefined =>
    file ? resolveScript(folder, path.join(work, file)) : undefined;
  const named = (folders: string[]): string | undefined =>
    folder.firstNamed(
      folders.map((name) => path.join(work, name)),
      NAMES,
    );

  const builtServer = Object.entries(BUILT_SERVERS)
    .filter(([name]) => manifest.dependencies?.[name] ?? manifest.devDependencies?.[name])
    .map(([, file]) => inWork(file))
    .find(Boolean);
  const started = commands
    .filter(({ program }) => RUNNERS.includes(program))
    .map(({ words }) => inWork(scriptAmong(words)));
  const declared = inWork(main) ?? started.find(Boolean) ?? builtServer;
  if (declared && declared === builtServer) return { file: declared, server: { arguments: [], variables: {} } };
  if (declared) return { file: withMetadata(folder, work, declared) };

  const serving = commands.find(({ program }) => SERVING_PROGRAMS.includes(program));
  const served = serving && startOfProgram(folder, work, manifest, serving);
  if (served) return served;
  const usual = named([".", "src"]) ?? named(["dist", "build"]);
  if (usual) return { file: withMetadata(folder, work, usual) };
  return undefined;
}

export function resolveScript(folder: FunctionFolder, target: string): string | undefined {
  const file = resolveFile(folder, target);
  return file && (isScript(file) || path.extname(file) === "") ? file : undefined;
}

/** Reads a script that is one command, with any variables before it. */
function readCommand(script: unknown): Command | undefined {
  if (typeof script !== "string" || /[&|;<>`]/.test(script)) return undefined;
  const words = parseArgsStringToArgv(script).filter((word) => word !== "cross-env");
  const at = words.findIndex((word) => !/^\w+=/.test(word));
  const assignments = words.slice(0, at).map((word) => word.replace(/["']/g, "").split(/=(.*)/, 2));
  // A word such as `$PORT` is the shell's to fill in, and the port does not matter here.
  const rest = words.slice(at + 1).map((word) => (/^\$\{?PORT/.test(word) ? "3000" : word));
  return { variables: Object.fromEntries(assignments), program: words[at] ?? "", words: rest };
}

function scriptAmong(words: string[]): string | undefined {
  return words.find((word, index) => !word.startsWith("-") && !FLAGS_WITH_VALUE.test(words[index - 1] ?? ""));
}

/** Finds the file of a program that one of the project's dependencies has. */
function startOfProgram(
  folder: FunctionFolder,
  work: string,
  manifest: PackageJson,
  command: Command,
): Start | undefined {
  for (const name of Object.keys(manifest.dependencies ?? {})) {
    const home = packageFolder(folder, work, name);
    const bin = home ? readPackageJson(folder, home)?.bin : undefined;
    const programs = typeof bin === "string" ? { [path.basename(name)]: bin } : bin;
    const target = programs?.[command.program];
    const file = home && target && folder.locate(path.join(home, target));
    if (file) return { file, server: { arguments: command.words, variables: command.variables } };
  }
  return undefined;
}

/** Where a Python project starts, by convention. */
import path from "node:path";
import { FwError } from "@fireworks/core";
import type { FunctionFolder } from "./function-folder.ts";

export const PYTHON_FILES = ["__main__.py", "main.py", "app.py", "lambda_function.py", "handler.py", "__init__.py"];
const SERVER_FILES = ["wsgi.py", "asgi.py", "server.py", "application.py", "api.py"];
/** In a package, `__main__.py` is usually what starts the app from a command line. */
const IN_A_PACKAGE = ["main.py", "app.py", "lambda_function.py", "handler.py", ...SERVER_FILES, "__main__.py"];
const NOT_THE_APP = /^(?:tests?|testing|docs?|examples?|scripts?|migrations|alembic|benchmarks?)$/i;
/** Whether an `__init__.py` could have a handler: it defines a function, makes an object, or imports a usual name. */
const MAY_HAVE_HANDLER =
  /^(?:async )?def |^[a-z]\w*\s*(?::.*)?=\s*[\w.]+\(|^\s*from .* import [\s\S]*?(?:\*|\b(?:main|handler|lambda_handler|app|application|create_app)\b)/m;
const SETTINGS_MODULE = /DJANGO_SETTINGS_MODULE["']\]?\s*[,=]\s*["']([\w.]+)["']/;

export interface DjangoSite {
  manageFile: string;
  /** Its wsgi.py or asgi.py. */
  entry: string;
  /** The module that the entry takes its settings from. */
  settings: string;
}

export function usualPythonEntry(folder: FunctionFolder, sources: string[]): string | undefined {
  const usual = folder.firstNamed([".", "src"], PYTHON_FILES.slice(0, -1));
  if (usual) return usual;
  const site = djangoSiteAmong(folder, sources);
  if (site) return site.entry;

  const packages = candidatesInPackages(folder, sources);
  const own = folder.firstNamed([".", "src"], ["__init__.py"]);
  // An empty `src/__init__.py` is only there to make its neighbours importable.
  if (own && (packages.length === 0 || MAY_HAVE_HANDLER.test(folder.read(own) ?? ""))) return own;
  if (packages.length === 1) return packages[0];
  const server = folder.firstNamed([".", "src"], SERVER_FILES);
  if (server || packages.length === 0)
    return server ?? only(sources.filter((file) => /^[^/]+\/__init__\.py$/.test(file)));
  throw new FwError("NO_ENTRY", `Any of these could be the entry: ${packages.join(", ")}.`, {
    remedy: `Pick one, as with --entry ${packages[0]}.`,
  });
}

export const only = (files: string[]): string | undefined => (files.length === 1 ? files[0] : undefined);

/** The likely entry of each package in the folder or in its `src`. */
function candidatesInPackages(folder: FunctionFolder, sources: string[]): string[] {
  const packages = new Set(sources.map((file) => path.dirname(file)).filter((name) => /^(?:src\/)?[^/.]+$/.test(name)));
  return [...packages].flatMap((name) => {
    if (name === "src" || NOT_THE_APP.test(path.basename(name))) return [];
    const start = folder.locate(path.join(name, "__init__.py"));
    if (start && MAY_HAVE_HANDLER.test(folder.read(start) ?? "")) return [start];
    return folder.firstNamed([name], IN_A_PACKAGE) ?? [];
  });
}

/** A site is served through WSGI, as `runserver` serves it, unless its settings name an ASGI application. */
export function djangoSiteAmong(folder: FunctionFolder, sources: string[]): DjangoSite | undefined {
  const manageFile = sources.find((file) => /^(?:[^/]+\/)?manage\.py$/.test(file));
  const [, managed] = SETTINGS_MODULE.exec((manageFile && folder.read(manageFile)) ?? "") ?? [];
  if (!manageFile || !managed) return undefined;
  const home = path.join(path.dirname(manageFile), managed.split(".")[0] ?? "");
  const settingsFiles = sources.filter((file) => file.startsWith(`${home}/`) && file.includes("settings"));
  const isAsynchronous = settingsFiles.some((file) => /^ASGI_APPLICATION\s*=/m.test(folder.read(file) ?? ""));
  const names = isAsynchronous ? ["asgi.py", "wsgi.py"] : ["wsgi.py", "asgi.py"];
  const anywhere = names.flatMap((name) => sources.filter((file) => path.basename(file) === name));
  const entry = folder.firstNamed([home], names) ?? anywhere[0];
  if (!entry) return undefined;
  return { manageFile, entry, settings: SETTINGS_MODULE.exec(folder.read(entry) ?? "")?.[1] ?? managed };
}

/**
 * The folders, beside the root, from which the project imports its own packages: its `src`, and the one that holds the
 * entry's package. A folder that the project imports by its own name, as in `from src.shop import api`, is no such one.
 */
export function importFolders(folder: FunctionFolder, entry: string): string[] {
  const sources = folder.list().filter((file) => file.endsWith(".py"));
  let holder = path.dirname(entry);
  while (holder !== "." && folder.locate(path.join(holder, "__init__.py"))) holder = path.dirname(holder);
  const candidates = new Set<string>();
  if (sources.some((file) => file.startsWith("src/")) && !folder.locate("src/__init__.py")) candidates.add("src");
  if (holder !== path.dirname(entry) && holder !== ".") candidates.add(holder);
  return [...candidates].filter((name) => {
    const importsIt = new RegExp(`^\\s*(?:from|import)\\s+${RegExp.escape(name.replaceAll("/", "."))}[.\\s]`, "m");
    return !sources.some((file) => importsIt.test(folder.read(file) ?? ""));
  });
}

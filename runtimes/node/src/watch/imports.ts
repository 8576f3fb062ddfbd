/**
 * Notes which packages the function's own code imports, so that a snapshot can hold them without that code.
 *
 * A package may read what was set up before it was imported, such as a variable that dotenv has set. Imported sooner,
 * it would behave otherwise. So a package is listed only if those surroundings were still as the watch first saw them.
 */
import Module from "node:module";
import { fileURLToPath } from "node:url";
import { variablesNow } from "../environment.ts";
import { packageOf } from "./callers.ts";

export interface Resolution {
  parentUrl: string | undefined;
  url: string;
  isRequire: boolean;
}

interface Import extends Resolution {
  /** `require` runs the package at once. An `import` runs it later, when the surroundings may have changed. */
  hadFirstSurroundings: boolean;
}

export class ImportWatch {
  /** By the URL of the importing file, in the order in which those were first seen. */
  #importsOf = new Map<string, Import[]>();
  #first = surroundings();

  note(resolution: Resolution): void {
    const { parentUrl, url } = resolution;
    if (!parentUrl?.startsWith("file:") || !url.startsWith("file:") || packageOf(parentUrl)) return;
    const imports = this.#importsOf.get(parentUrl) ?? [];
    imports.push({ ...resolution, hadFirstSurroundings: this.#isUnchanged() });
    this.#importsOf.set(parentUrl, imports);
  }

  /** The names that `importPackage` takes, in the order in which the packages ran. */
  take(): string[] {
    const isStillUnchanged = this.#isUnchanged();
    const names = new Set<string>();
    let hasOwnModuleRun = false;
    for (const { url, isRequire, hadFirstSurroundings } of this.#inOrderOfRunning()) {
      if (!packageOf(url)) {
        hasOwnModuleRun ||= !isRequire;
        continue;
      }
      if (!hadFirstSurroundings || (!isRequire && hasOwnModuleRun && !isStillUnchanged)) break;
      names.add(`${isRequire ? "require" : "import"} ${url}`);
    }
    this.#importsOf = new Map();
    this.#first = surroundings();
    return [...names];
  }

  /** A module runs after all that it imports. */
  #inOrderOfRunning(): Import[] {
    const ordered: Import[] = [];
    const visited = new Set<string>();
    const visit = (url: string): void => {
      if (visited.has(url)) return;
      visited.add(url);
      for (const imported of this.#importsOf.get(url) ?? []) {
        visit(imported.url);
        ordered.push(imported);
      }
    };
    for (const url of this.#importsOf.keys()) visit(url);
    return ordered;
  }

  #isUnchanged(): boolean {
    const now = surroundings();
    return now.length === this.#first.length && now.every((value, index) => Object.is(value, this.#first[index]));
  }
}

export async function importPackage(name: string): Promise<void> {
  const [how, url = ""] = name.split(" ");
  if (how === "require") require(fileURLToPath(url));
  else await import(url);
}

/** The variables, the working folder, the globals, and the parts of the loader that tracers and compilers replace. */
function surroundings(): unknown[] {
  const loader = Module as unknown as { _load: unknown; _resolveFilename: unknown; _extensions: object };
  const globals = Object.getOwnPropertyNames(globalThis).map(
    (name) => Object.getOwnPropertyDescriptor(globalThis, name)?.value,
  );
  return [
    variablesNow(),
    process.cwd(),
    loader._load,
    loader._resolveFilename,
    Module.prototype.require,
    ...Object.values(loader._extensions),
    ...globals,
  ];
}

import { lstatSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { FwError, MIB } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";

export const MAX_SOURCE_BYTES = 32 * MIB;
const OUTPUT_FOLDER = ".fw";
const NOT_THE_USERS = new Set(["node_modules", "__pycache__", "__MACOSX", "virtualenv", "venv"]);

/** The annotator's only way to the disk. Paths are relative to the function's folder, and none leads out of it. */
export class FunctionFolder {
  readonly root: string;

  constructor(root: string) {
    this.root = realpathSync(root);
  }

  /** The real path of a regular file inside the folder, or undefined for anything else. */
  locate(file: string): string | undefined {
    try {
      const real = realpathSync(path.resolve(this.root, file));
      const inside = path.relative(this.root, real);
      return inside.split(path.sep)[0] !== ".." && statSync(real).isFile() ? inside : undefined;
    } catch {
      // Callers try many names that may not exist, and a path that cannot be followed is no file to them either.
      return undefined;
    }
  }

  locateFirst(files: string[]): string | undefined {
    for (const file of files) {
      const found = this.locate(file);
      if (found) return found;
    }
    return undefined;
  }

  /** The first of the names, in any letter case, in the first of the folders that has one. */
  firstNamed(folders: string[], names: string[]): string | undefined {
    for (const folder of folders) {
      const absolute = path.join(this.root, folder);
      const present = statSync(absolute, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(absolute) : [];
      const spellings = names.flatMap((name) => [name, ...present.filter((other) => other.toLowerCase() === name)]);
      const found = this.locateFirst(spellings.map((name) => path.join(folder, name)));
      if (found) return found;
    }
    return undefined;
  }

  read(file: string): string | undefined {
    const found = this.locate(file);
    if (!found) return undefined;
    const absolute = path.join(this.root, found);
    if (statSync(absolute).size > MAX_SOURCE_BYTES) {
      throw new FwError(
        "TOO_LARGE",
        `${file} is larger than ${MAX_SOURCE_BYTES / MIB} MB, the limit for one source file.`,
      );
    }
    return decodeFile(readFileSync(absolute));
  }

  /** The user's own files, shallowest first, without packages, hidden files and links. */
  list(under = "."): string[] {
    const files: string[] = [];
    const folders = [under];
    for (const folder of folders) {
      for (const entry of readdirSync(path.join(this.root, folder), { withFileTypes: true })) {
        if (entry.name.startsWith(".") || NOT_THE_USERS.has(entry.name)) continue;
        if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
        else if (entry.isFile()) files.push(path.join(folder, entry.name));
      }
    }
    return files;
  }

  /** Makes an empty folder under `.fw`, and returns its absolute path. Links that the upload put there are not followed. */
  emptyOutput(name: string): string {
    const parent = path.join(this.root, OUTPUT_FOLDER);
    if (lstatSync(parent, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(parent);
    const output = path.join(parent, name);
    rmSync(output, { recursive: true, force: true });
    mkdirSync(output, { recursive: true });
    return output;
  }
}

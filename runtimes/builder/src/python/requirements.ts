import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { FwError, MIB } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";

const MAX_FILE_BYTES = 4 * MIB;
const MAX_FILES = 64;
const INCLUDE = /^(?:-r\s*|--requirement[=\s]\s*)["']?([^"']+)["']?$/;

/** One requirement or option to a line, with comments gone and `-r` files read in. */
export function readRequirements(root: string, name: string): string[] {
  const inside = realpathSync(root) + sep;
  const seen = new Set<string>();
  const read = (path: string): string[] => {
    const shown = relative(root, path);
    const real = existsSync(path) ? realpathSync(path) : "";
    if (!real.startsWith(inside) || !statSync(real).isFile()) {
      throw refusal(`${shown} is not a file in the function's folder.`);
    }
    if (seen.has(real)) return [];
    seen.add(real);
    if (seen.size > MAX_FILES) throw refusal(`${name} includes more than ${MAX_FILES} files.`);
    if (statSync(real).size > MAX_FILE_BYTES) throw refusal(`${shown} is larger than ${MAX_FILE_BYTES / MIB} MB.`);
    return logicalLines(readFileSync(real)).flatMap((line) => {
      const [, included] = INCLUDE.exec(line) ?? [];
      return included && !included.includes("://") ? read(resolve(dirname(path), included)) : [line];
    });
  };
  return read(resolve(root, name));
}

/** The file's lines as pip reads them: with no comments, and joined where one ends in a backslash. */
export function logicalLines(bytes: Buffer): string[] {
  return decodeFile(bytes)
    .split(/\r\n|[\n\r\v\f\x85\u2028\u2029]/)
    .map((line) => line.replace(/(?:^|\s)#.*/, ""))
    .join("\n")
    .replaceAll("\\\n", "")
    .split("\n")
    .map((line) => line.trim().split(/\s+/).join(" "))
    .filter(Boolean);
}

/** The words of these lines that could be paths, such as those of `-e .`, `./lib[extra]` and `name @ file:lib`. */
export function possiblePaths(lines: string[]): string[] {
  const paths: string[] = [];
  for (const line of lines) {
    const [first = "", ...rest] = line.split(/ ?; /)[0]?.split(/[ =@]+/) ?? [];
    const isPath = /^\.|\/|\.(?:whl|zip|gz|tgz|bz2|xz)\b/i.test(first);
    const named = first.startsWith("-")
      ? [first.replace(/^-[cef]/, ""), ...rest]
      : rest.filter((word) => word.startsWith("file:"));
    paths.push(...(isPath ? [first, ...named] : named));
  }
  return paths
    .map((path) => path.replace(/^file:|\[.*|#.*/g, ""))
    .filter((path) => path && !path.startsWith("-") && !path.includes("//"));
}

const refusal = (message: string): FwError => new FwError("DEPENDENCIES_FAILED", message);

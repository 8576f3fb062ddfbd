import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { FwError, MIB } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";

const MAX_FILE_BYTES = 4 * MIB;
const MAX_FILES = 64;
const INCLUDE = /^(?:-r\s*|--requirement[=\s]\s*)["']?([^"']+)["']?$/;
/** A name with any extras, versions and markers. It has no way to name a path or a URL. */
const BY_NAME = /^[a-z0-9][\w .,*+!<>=~;()[\]'"-]*$/i;
const HASHES = / --hash[= ]\w+:[0-9a-f]+/gi;
const ARCHIVE = /^[\w.-]+\.(?:whl|zip|tar|tgz|tbz|txz|tlz|gz|bz2|xz|lz|lzma)(?![\w.-])/i;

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

/** Whether pip, held to wheels, can fetch it without running anything of the package's. */
export function isFromTheIndex(line: string): boolean {
  const bare = line.replace(HASHES, "");
  return BY_NAME.test(bare) && !bare.includes(" -") && !ARCHIVE.test(bare);
}

const refusal = (message: string): FwError => new FwError("DEPENDENCIES_FAILED", message);

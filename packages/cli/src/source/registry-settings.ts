import { readTextFile } from "./user-files.ts";

const MAX_BYTES = 1_000_000;
/** The files in which npm, pnpm, Yarn and Bun keep both the addresses of registries and the tokens for them. */
export const REGISTRY_SETTINGS = /^(?:\.npmrc|\.yarnrc|\.yarnrc\.yml|bunfig\.toml)$/i;

const CREDENTIAL = /_auth|_password|npmAuth(?:Token|Ident)|\b(?:token|password|key)["']?\s*[=:]|:\/\/[^/\s]*@/i;
const FROM_A_VARIABLE = /\$\{?[A-Za-z_]/;

/** The file without the lines that hold a credential itself. A line that names a variable for it stays. */
export function withoutCredentials(path: string): { text: string; hadSome: boolean } {
  const lines = readTextFile(path, MAX_BYTES).split("\n");
  const kept = lines.filter((line) => !CREDENTIAL.test(line) || FROM_A_VARIABLE.test(line));
  return { text: kept.join("\n"), hadSome: kept.length < lines.length };
}

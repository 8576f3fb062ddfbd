import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";

export const PACKAGE = path.join(import.meta.dirname, "..");
export const FLAGS: string[] = JSON.parse(readFileSync(path.join(PACKAGE, "flags.json"), "utf8"));

export function compileLibrary(source: string, output: string, ...flags: string[]) {
  execFileSync("gcc", ["-shared", "-fPIC", ...flags, "-o", output, source], { timeout: 60_000 });
}

export function linkPackages(parent: string, names: string[]) {
  for (const name of names) {
    const link = path.join(parent, "node_modules", name);
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(realpathSync(path.join(PACKAGE, "node_modules", name)), link);
  }
}

/** Lays the agent out as the guest image does. */
export function buildAgent() {
  const folder = mkdtempSync(path.join(tmpdir(), "fw-agent-"));
  const file = path.join(folder, "agent.cjs");
  buildSync({
    entryPoints: [path.join(PACKAGE, "src/main.ts")],
    outfile: file,
    bundle: true,
    platform: "node",
    format: "cjs",
    target: "node24",
  });
  compileLibrary(path.join(PACKAGE, "addon.c"), path.join(folder, "addon.node"), "-nostdlib", "-Wall", "-Werror");
  linkPackages(folder, ["openwhisk"]);
  return { folder, file, remove: () => rmSync(folder, { recursive: true }) };
}

/** The ecosystem's own tools, run on the host to make the projects that tests deploy. */
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { parseSettings } from "@fireworks/core";
import { ensurePython, ensureUv } from "@fireworks/deploy";

const TOOL_MS = 600_000;
const QUIET = {
  CI: "true",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  YARN_ENABLE_TELEMETRY: "0",
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  POETRY_KEYRING_ENABLED: "false",
  UV_PYTHON_DOWNLOADS: "never",
};

export async function runIn(cwd, program, args, env = {}) {
  const options = { cwd, env: { ...process.env, ...QUIET, ...env }, timeout: TOOL_MS, maxBuffer: 2 ** 26 };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** `words` begin with a package of npm's registry and the program of it to run. */
export function npx(cwd, words: string) {
  const [release, ...command] = words.split(" ");
  return runIn(cwd, "npx", ["--yes", `--package=${release}`, "--", ...command]);
}

export async function uv(cwd, words: string) {
  const settings = parseSettings(process.env);
  const python = await ensurePython(settings, console.error);
  const env = { UV_PYTHON: python, PATH: `${dirname(python)}:${process.env.PATH}`, WORKON_HOME: join(cwd, "../venvs") };
  return runIn(cwd, await ensureUv(settings, console.error), words.split(" "), {
    ...env,
    POETRY_VIRTUALENVS_PATH: env.WORKON_HOME,
  });
}

export function edit(file, before, after) {
  const text = readFileSync(file, "utf8");
  const changed = text.replace(before, after);
  if (changed === text) throw new Error(`${file} has no ${before}:\n${text}`);
  writeFileSync(file, changed);
}

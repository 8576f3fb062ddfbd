import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { CHECKOUT } from "./platform.ts";

const COMMAND_MS = 15 * 60_000;

/** What a new user's machine has: Node.js 20 with its npm, and the system's programs. */
export const NODE_20 = join(
  execFileSync(join(CHECKOUT, "deploy/conda-env.sh"), ["node20"], { encoding: "utf8" }).trim(),
  "bin",
);

/** This process's variables, less all that the checkout and the test runner have added. */
export function usersEnvironment(more) {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(?:FW_(?!CACHE)|npm_|NODE_COMPILE|NODE_PATH|VITEST)/.test(name),
  );
  return { ...Object.fromEntries(kept), PATH: `${NODE_20}:/usr/bin:/bin`, FW_EGRESS: "off", FW_PORT: "0", ...more };
}

/** Returns the stdout of a command that must succeed. */
export function succeed([program, ...args], options) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: "utf8",
    timeout: COMMAND_MS,
    ...options,
  });
  expect(status, `${program} ${args.join(" ")}\n${error ?? ""}${stderr}${stdout}`).toBe(0);
  return stdout;
}

/** A repository of the checkout as it stands, changes that are not committed included. */
export function copyOfCheckout(folder) {
  const listed = succeed(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: CHECKOUT });
  const files = listed.split("\0").filter((path) => path && existsSync(join(CHECKOUT, path)));
  succeed(["cp", "--archive", "--parents", ...files, folder], { cwd: CHECKOUT });
  const git = (...args) =>
    succeed(["git", "-c", "user.name=test", "-c", "user.email=test@localhost", ...args], { cwd: folder });
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message", "The checkout");
  return folder;
}

export function packTarball(into) {
  const [{ filename }] = JSON.parse(
    succeed(["npm", "pack", "--json", "--pack-destination", into], { cwd: CHECKOUT, env: usersEnvironment() }),
  );
  return join(into, filename);
}

export function installPackages(...names) {
  if (spawnSync("dpkg-query", ["-L", ...names]).status !== 0)
    execFileSync(join(CHECKOUT, "deploy/apt-install.sh"), names);
}

import { existsSync, globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH } from "@fireworks/benchmarks";
import { parseSettings } from "@fireworks/core";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "./support/folder.ts";
import { copyOfCheckout, packTarball, succeed, usersEnvironment } from "./support/installed.ts";
import { CHECKOUT, eventually, isRunning } from "./support/platform.ts";

/** A user with npm's global folder on the PATH, and no checkout in sight. */
function newUser() {
  const folder = folderWith({}, { parent: SCRATCH });
  const env = usersEnvironment({ npm_config_prefix: join(folder, "global"), FW_HOME: join(folder, "home") });
  env.PATH = `${join(folder, "global/bin")}:${env.PATH}`;
  const releases = () => globSync(join(parseSettings(env).cache, "releases/*"));
  const before = releases();
  const run = (...command) => succeed(command, { cwd: folder, env });
  onTestFinished(() => {
    if (existsSync(join(folder, "global/bin/fw"))) run("fw", "down");
    for (const path of releases()) if (!before.includes(path)) rmSync(path, { recursive: true });
  });
  expect(run("node", "--version")).toMatch(/^v20\./);
  return { folder, env, run };
}

function expectBothLanguages({ run }) {
  for (const runtime of ["nodejs", "python"]) {
    run("fw", "init", runtime, "--runtime", runtime);
    expect(JSON.parse(run("fw", "deploy", `${runtime}/fireworks.json`, "--json"))).toMatchObject([
      { name: runtime, changed: true },
    ]);
    expect(JSON.parse(run("fw", "invoke", runtime, '{"name":"Grace"}'))).toEqual({ greeting: "Hello, Grace!" });
  }
  expect(JSON.parse(run("fw", "status", "--json")).accel).not.toBe("none");
}

test("the README's commands work from a clone, and install the packed tarball", () => {
  const user = newUser();
  const clone = copyOfCheckout(folderWith({}, { parent: SCRATCH }));
  const blocks = readFileSync(join(CHECKOUT, "README.md"), "utf8").matchAll(/^```sh\n(.*?)^```/gms);
  // One is these tests, and the other runs until it is interrupted. Both have tests of their own.
  const script = [...blocks].map(([, lines]) => lines.replace(/^(?:npm test|fw dev)\b.*$/gm, "")).join("");
  const output = succeed(["bash", "-eu", "-c", script], { cwd: clone, env: user.env });
  expect(output).toContain('{"greeting":"Hello, Ada!"}');
  rmSync(clone, { recursive: true });
  expectBothLanguages(user);
});

test("it installs from a git URL", () => {
  const user = newUser();
  const repository = copyOfCheckout(folderWith({}, { parent: SCRATCH }));
  user.run("ln", "-s", repository, `${SCRATCH}/fw-${process.pid}.git`);
  onTestFinished(() => rmSync(`${SCRATCH}/fw-${process.pid}.git`));
  user.run("npm", "install", "-g", "--install-links", `git+file://${SCRATCH}/fw-${process.pid}.git`);
  expectBothLanguages(user);
});

test("fw service install writes a unit that systemd accepts, and that runs this installation", async () => {
  const { folder, env, run } = newUser();
  run("npm", "install", "-g", packTarball(folder));
  // This stands in for systemd, which does not manage a test machine. It starts the unit as the unit says.
  const config = join(folder, "config");
  const unit = join(config, "systemd/user/fireworks.service");
  const systemctl = `#!/bin/bash
    echo "\${0##*/} $*" >>"${folder}/calls"
    [ "$2" != disable ] || fw down
    [ "$2" = start ] || exit 0
    env -i PATH=/usr/bin:/bin bash -c 'set -a; . "$(sed -n s/^EnvironmentFile=//p "$0")"; eval "$(sed -n s/^ExecStart=//p "$0")"' "${unit}" &>/dev/null &`;
  const programs = folderWith({ systemctl, loginctl: systemctl }, { parent: SCRATCH });
  run("chmod", "-R", "+x", programs);
  Object.assign(env, {
    PATH: `${programs}:${env.PATH}`,
    XDG_CONFIG_HOME: config,
    FW_VMM: "process",
    FW_IDLE_SECONDS: "77",
  });
  const byHand = JSON.parse(run("fw", "up", "--json"));
  run("fw", "service", "install", "--user");

  const { pid, key } = JSON.parse(run("fw", "status", "--json"));
  expect([isRunning(byHand.pid), key]).toEqual([false, byHand.key]);
  expect(readFileSync(`/proc/${pid}/environ`, "utf8").split("\0")).toContain("FW_IDLE_SECONDS=77");
  expect(readFileSync(join(folder, "calls"), "utf8")).toMatch(
    /--user enable fireworks.service\n.*loginctl enable-linger/s,
  );
  if (existsSync("/usr/bin/systemd-analyze")) run("systemd-analyze", "verify", unit);
  run("fw", "service", "uninstall", "--user");
  expect(existsSync(unit)).toBe(false);
  await eventually(() => expect(isRunning(pid)).toBe(false));
});

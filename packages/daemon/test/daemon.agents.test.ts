import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { isAlive } from "@fireworks/native";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { findDaemon } from "../src/daemon-file.ts";

const ENTRY = ["--", join(import.meta.dirname, "../src/fw.ts")];
const NAP = `exports.main = (p) => {
  if (p.mark) require("fs").writeFileSync(p.mark, "");
  return new Promise((done) => setTimeout(done, Number(p.ms ?? 0), p));
}`;

/** The real command and daemon, with functions in the process sandbox. */
function installation(settings = {}) {
  const cwd = folderWith({ "nap.js": NAP });
  const home = join(cwd, "home");
  const env = {
    ...process.env,
    FW_HOME: "home",
    FW_PORT: "0",
    FW_VMM: "process",
    FW_EGRESS: "off",
    FW_URL: "",
    ...settings,
  };
  const fw = (...args) =>
    new Promise((resolve) => {
      execFile(process.execPath, [...ENTRY, ...args], { cwd, env }, (error, stdout, stderr) => {
        resolve({ status: error?.code ?? 0, stdout, stderr });
      });
    });
  async function json(...args) {
    const { status, stdout, stderr } = await fw(...args, "--json");
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  onTestFinished(() => fw("down"));
  return { cwd, env, home, fw, json };
}

test("deploy starts the platform and prints a curl line that works; down returns when it has gone", async () => {
  const { fw, json, home } = installation();
  expect([(await fw("status")).status, await json("down")]).toEqual([1, { stopped: false }]);
  const { stdout } = await fw("deploy", "nap.js", "--warmup", `{"name":"O'Hara $HOME"}`);
  const curlLine = stdout.trimEnd().split("\n").at(-1);
  expect(execFileSync("sh", { input: curlLine, stdio: "pipe" }).toString()).toBe(`{"name":"O'Hara $HOME"}`);

  const { key, warnings } = await json("status");
  expect(warnings).toEqual([expect.stringContaining("isolates nothing")]);
  const daemon = findDaemon(home);
  await json("down");
  expect([isAlive(daemon), existsSync(join(home, "daemon.json"))]).toEqual([false, false]);
  expect(readFileSync(join(home, "daemon.log"), "utf8")).not.toContain(key.split(":")[1]);
});

test("several ups at once share one daemon, which serve then finds", async () => {
  const { fw, json } = installation();
  const statuses = await Promise.all([json("up"), json("up"), json("up")]);
  expect(new Set(statuses.map(({ pid }) => pid)).size).toBe(1);
  expect(await fw("serve")).toMatchObject({ status: 1, stderr: expect.stringContaining(`pid ${statuses[0].pid}`) });
});

test("after a kill -9, up has the same key and every function, and down cleans up", async () => {
  const { fw, json, home } = installation();
  await json("deploy", "nap.js");
  const killed = await json("status");
  process.kill(killed.pid, "SIGKILL");
  const { key, pid } = await json("up");
  expect([key, pid === killed.pid]).toEqual([killed.key, false]);
  expect((await fw("invoke", "nap", '{"n":1}')).stdout).toBe('{"n":1}\n');
  process.kill(pid, "SIGKILL");
  await json("down");
  expect(existsSync(join(home, "daemon.json"))).toBe(false);
});

test("a port in use is named", async () => {
  await using occupant = createServer().listen(0, "127.0.0.1");
  await once(occupant, "listening");
  const { fw } = installation({ FW_PORT: String(occupant.address().port) });
  expect(await fw("up")).toMatchObject({ status: 1, stderr: expect.stringMatching(/Cannot listen.*\n.*FW_PORT/) });
});

test("serve stops on SIGINT once the call in flight has ended", async () => {
  const { json, cwd, env } = installation();
  const server = spawn(process.execPath, [...ENTRY, "serve", "--json"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => server.kill());
  await once(server.stdout, "data");
  await json("deploy", "nap.js");
  const input = { ms: 2000, mark: join(cwd, "started") };
  const { activationId } = await json("invoke", "nap", JSON.stringify(input), "--async");
  // A call that has not started would be left for the next start.
  await expect.poll(() => existsSync(input.mark)).toBe(true);
  server.kill("SIGINT");
  expect(await once(server, "exit")).toEqual([0, null]);
  expect((await json("activation", activationId)).response.result).toEqual(input);
});

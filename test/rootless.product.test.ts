import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chownSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { SCRATCH } from "@fireworks/benchmarks";
import { processTree } from "@fireworks/native";
import { afterAll, beforeAll, expect, test } from "vitest";
import { NetNamespace } from "../packages/network/src/net-namespace.ts";
import { installPackages, packTarball, succeed, usersEnvironment } from "./support/installed.ts";
import { hostAddon } from "./support/sandbox-host.ts";
import { ADDRESSES } from "./support/sealed-world.ts";

/** `nobody`, since newuidmap serves only users who have a name. */
const USER = 65534;
const stack = new AsyncDisposableStack();
let folder: string;
let env: NodeJS.ProcessEnv;
/** A machine with no uplink but to a stand-in internet. Commands run in it once it is set. */
let machine: NetNamespace | undefined;

function command(...args) {
  const asUser = [`--reuid=${USER}`, `--regid=${USER}`, "--clear-groups", join(folder, "global/bin/fw"), ...args];
  return machine ? machine.command("setpriv", asUser) : ["setpriv", asUser];
}

async function fw(...args) {
  const child = spawn(...command(...args, "--json"), { cwd: folder, env });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** The suite's npm script gives it mounts of its own, so the host's device is not changed. */
function setTunMode(mode) {
  const node = join(folder, "devices", mode);
  succeed(["mknod", "-m", mode, node, "c", "10", "200"]);
  succeed(["mount", "--bind", node, "/dev/net/tun"]);
  stack.defer(() => void succeed(["umount", "--lazy", "/dev/net/tun"]));
}

beforeAll(() => {
  installPackages("slirp4netns", "uidmap", "python3-pip");
  folder = stack.adopt(mkdtempSync(join(SCRATCH, "fw-")), (path) => rmSync(path, { recursive: true }));
  chownSync(folder, USER, USER);
  succeed(["npm", "install", "-g", "--prefix", join(folder, "global"), packTarball(folder)], {
    env: usersEnvironment(),
  });
  mkdirSync(join(folder, "devices"));
  succeed(["mount", "-t", "tmpfs", "devices", join(folder, "devices")]);
  stack.defer(() => void succeed(["umount", "--lazy", join(folder, "devices")]));
  env = usersEnvironment({
    HOME: folder,
    PATH: "/usr/bin:/bin",
    FW_CACHE: join(folder, "cache"),
    FW_HOME: join(folder, "home"),
  });
  stack.defer(() => void (existsSync(env.FW_HOME) && spawnSync(...command("down"), { env })));
  writeFileSync(
    join(folder, "probe.js"),
    `
    const get = (url) => new Promise((done) => require("http").get(url, { agent: false }, (reply) => reply.resume() && done("reached")).on("error", (error) => done(error.code)));
    exports.main = async ({ targets = [] }) => ({ outcomes: await Promise.all(targets.map((target) => get("http://" + target))) });`,
  );
});
afterAll(() => stack.disposeAsync());

test("with /dev/net/tun closed, fw doctor says that microVMs need it, and fw dev works with no guest image", async () => {
  setTunMode("600");
  const { status, stdout } = spawnSync(...command("doctor", "--json"), {
    env: { ...env, FW_VMM: "qemu" },
    cwd: folder,
    encoding: "utf8",
  });
  expect([status, JSON.parse(stdout)[0]]).toMatchObject([
    1,
    { status: "fail", remedy: expect.stringContaining("chmod 666 /dev/net/tun") },
  ]);

  const dev = spawn(...command("dev", "probe.js", "--port", "0", "--json"), {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(dev, "exit");
  try {
    const [ready] = await Promise.race([once(dev.stdout, "data"), ended]);
    expect(await (await fetch(`${JSON.parse(ready).url}/fn/probe`)).json()).toEqual({ outcomes: [] });
  } finally {
    dev.kill();
    await ended;
  }
  expect(readdirSync(join(env.FW_CACHE, "image")).filter((name) => /^(?:root|kernel)/.test(name))).toEqual([]);
});

/** From here on, commands run where the only uplink leads to a stand-in internet. */
async function enterSealedMachine() {
  const addon = await hostAddon();
  const world = stack.use(new NetNamespace(addon));
  machine = stack.use(new NetNamespace(addon));
  stack.defer(() => (machine = undefined));
  const { host, ...others } = ADDRESSES;
  await machine.ip([
    "link set lo up",
    `link add world up type veth peer name eth0 netns ${world.path}`,
    `address add ${host}/24 dev world`,
    `route add default via ${others.public}`,
  ]);
  await world.ip(["link set eth0 up", ...Object.values(others).map((address) => `address add ${address}/24 dev eth0`)]);
  for (const namespace of [world, machine]) {
    const server = createServer((_, response) => response.end()).listen({ fd: namespace.listenTcp("0.0.0.0", 80) });
    stack.defer(() => void server.close().closeAllConnections());
  }
  env.FW_EGRESS = "public";
}

async function expectEgressByTheRules() {
  const { host } = ADDRESSES;
  expect((await fw("doctor")).filter(({ status }) => status === "fail")).toEqual([]);
  await fw("deploy", "probe.js", "--spares", "0");
  const targets = [ADDRESSES.public, ADDRESSES.private, ADDRESSES.linkLocal, host, "198.19.0.2", "host.fw.internal"];
  const { response, startKind } = await fw("invoke", "probe", JSON.stringify({ targets }));
  expect([startKind, response.result.outcomes]).toEqual(["snapshot", ["reached", ...Array(5).fill("ECONNREFUSED")]]);
}

/** The /proc status of each process that the platform has started. */
async function platformsProcesses() {
  const { pid } = await fw("status");
  return (await processTree(pid)).map((member) => readFileSync(`/proc/${member}/status`, "utf8"));
}

const fieldOf = (status, name) => new RegExp(`^${name}:\\s+(\\w+)`, "m").exec(status)[1];

test("with it open, an ordinary user sets up and runs gVisor, whose egress keeps to the rules", async () => {
  setTunMode("666");
  for (const vmm of ["qemu", "gvisor"]) {
    env.FW_VMM = vmm;
    await fw("setup");
  }
  await enterSealedMachine();
  await expectEgressByTheRules();
  expect((await fw("status")).vmm).toBe("gvisor");
  const statuses = await platformsProcesses();
  expect(statuses.map((status) => fieldOf(status, "Name"))).toContain("launcher");
  expect(new Set(statuses.map((status) => fieldOf(status, "Uid")))).toEqual(new Set([String(USER)]));
});

test("and microVMs likewise", async () => {
  await fw("down");
  env.FW_VMM = "qemu";
  await fw("up");
  await expectEgressByTheRules();
  const qemu = (await platformsProcesses()).find((status) => status.includes("qemu"));
  expect([fieldOf(qemu, "Uid"), Number(fieldOf(qemu, "CapEff"))]).toEqual([String(USER), 0]);
});

test("fw uninstall stops the platform and removes what set-up made, and data only if asked", async () => {
  const { pid } = await fw("status");
  writeFileSync(join(env.FW_CACHE, "not ours"), "");
  await fw("uninstall");
  expect([readdirSync(env.FW_CACHE), existsSync(join(env.FW_HOME, "store/fireworks.db"))]).toEqual([
    ["not ours"],
    true,
  ]);
  expect(existsSync(`/proc/${pid}/exe`)).toBe(false);
  machine = undefined;
  await fw("uninstall", "--data");
  expect(existsSync(env.FW_HOME)).toBe(false);
});

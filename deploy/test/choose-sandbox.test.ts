import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, globSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { FwError, parseSettings } from "@fireworks/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { chooseSandbox } from "../host/choose-sandbox.ts";
import { findRunsc } from "../host/gvisor.ts";
import { findProgram } from "../host/system-packages.ts";

const KVM = { works: true, reason: "" };
const NO_KVM = { works: false, reason: "there is no /dev/kvm" };
const QEMU_ON_KVM = { name: "qemu", accel: "kvm" };
const GVISOR = { name: "gvisor", accel: "native" };
const ARCHIVE = "/v1.16.1/firecracker-v1.16.1-x86_64.tgz";
/** /tmp may be mounted so that nothing runs from it. */
const RUNNABLE = { parent: "/var/tmp" };

/** Scripts that answer --version as the two programs do. */
function programs(version, named = (name) => name) {
  const files = { [named("firecracker")]: "Firecracker", [named("jailer")]: "Jailer" };
  const folder = folderWith(
    Object.fromEntries(Object.entries(files).map(([path, name]) => [path, `#!/bin/sh\necho ${name} v${version}\n`])),
    RUNNABLE,
  );
  for (const path of Object.keys(files)) chmodSync(join(folder, path), 0o755);
  return folder;
}

/** A host with no Firecracker, and a loopback release site with what `publish` makes of a real archive. */
async function host(publish = (files) => files) {
  const release = programs("1.16.1", (name) => `release-v1.16.1-x86_64/${name}-v1.16.1-x86_64`);
  const archive = execFileSync("tar", ["-cz", "release-v1.16.1-x86_64"], { cwd: release });
  const checksum = `${createHash("sha256").update(archive).digest("hex")}  firecracker-v1.16.1-x86_64.tgz\n`;
  const files = publish({ [ARCHIVE]: archive, [`${ARCHIVE}.sha256.txt`]: checksum });
  const requests = [];
  const site = createServer(({ url }, response) => {
    requests.push(url);
    response.writeHead(files[url] ? 200 : 404).end(files[url]);
  });
  onTestFinished(() => void site.close().closeAllConnections());
  await once(site.listen(0, "127.0.0.1"), "listening");

  const [cache, tools, said] = [folderWith({}, RUNNABLE), folderWith(), []];
  for (const name of ["tar", "gzip", "flock"]) symlinkSync(findProgram(name), join(tools, name));
  onTestFinished(() => void vi.unstubAllEnvs());
  const choose = (variables = {}, kvm = KVM, gVisor = async () => GVISOR, keepsTime = true) => {
    vi.stubEnv("PATH", `${tools}:${variables.PATH ?? tools}`);
    const own = { FW_HOME: cache, FW_CACHE: cache, FW_FIRECRACKER_RELEASES: `http://127.0.0.1:${site.address().port}` };
    const candidates = {
      kvm: async () => kvm,
      microVm: async () => ({}),
      gVisor,
      canFirecrackerKeepTime: () => keepsTime,
    };
    return chooseSandbox(parseSettings({ ...own, ...variables }), (line) => said.push(line), candidates);
  };
  return { choose, said, requests, installed: () => globSync("image/*/*", { cwd: cache }) };
}

test("without KVM, gVisor runs, QEMU emulates if it is asked for, and Firecracker is refused", async () => {
  const { choose, requests } = await host();
  expect(await choose({ PATH: programs("1.16.1") }, NO_KVM)).toEqual(GVISOR);
  expect(await choose({ FW_VMM: "qemu" }, NO_KVM)).toEqual({ name: "qemu", accel: "emulated" });
  await expect(choose({ FW_VMM: "firecracker" }, NO_KVM)).rejects.toThrow("needs KVM, but there is no /dev/kvm");
  expect(await choose({ FW_VMM: "gvisor" }, KVM)).toEqual(GVISOR);
  expect(requests).toEqual([]);
});

test("emulation replaces gVisor only where the host cannot run it, and the user did not ask for it", async () => {
  const { choose, said } = await host();
  const failing = (code) => () => Promise.reject(new FwError(code, "It has no ptrace."));
  expect(await choose({}, NO_KVM, failing("HOST_UNSUPPORTED"))).toEqual({ name: "qemu", accel: "emulated" });
  expect(said).toEqual([expect.stringMatching(/no security boundary.*It has no ptrace/)]);
  await expect(choose({}, NO_KVM, failing("COMMAND_FAILED"))).rejects.toThrow("no ptrace");
  await expect(choose({ FW_VMM: "gvisor" }, NO_KVM, failing("HOST_UNSUPPORTED"))).rejects.toThrow("no ptrace");
  await expect(choose({ FW_RUNSC: "/bin/sh" }, NO_KVM, failing("HOST_UNSUPPORTED"))).rejects.toThrow("no ptrace");
});

test("where Firecracker's clones would lose time, it runs only if it is asked for", async () => {
  const { choose } = await host();
  const PATH = programs("1.16.1");
  expect(await choose({ PATH }, KVM, undefined, false)).toEqual(QEMU_ON_KVM);
  expect(await choose({ PATH, FW_VMM: "firecracker" }, KVM, undefined, false)).toMatchObject({ name: "firecracker" });
});

test("FW_RUNSC names a program, or is an error", () => {
  expect(findRunsc(parseSettings({ FW_RUNSC: "/bin/sh" }))).toBe("/bin/sh");
  expect(() => findRunsc(parseSettings({ FW_RUNSC: "/bin/absent" }))).toThrow("/bin/absent, which is no program");
});

test("with KVM, the user's Firecracker is used unless QEMU is asked for", async () => {
  const { choose, requests } = await host();
  const [onPath, named] = [programs("1.17.0"), programs("1.16.10", (name) => `${name}-v1.16.10`)];
  expect(await choose({ PATH: onPath })).toMatchObject({ name: "firecracker", jailer: join(onPath, "jailer") });
  const FW_FIRECRACKER = join(named, "firecracker-v1.16.10");
  expect(await choose({ PATH: onPath, FW_FIRECRACKER })).toMatchObject({
    binary: FW_FIRECRACKER,
    jailer: join(named, "jailer-v1.16.10"),
  });
  expect(await choose({ PATH: onPath, FW_VMM: "qemu" })).toEqual(QEMU_ON_KVM);
  expect(requests).toEqual([]);
});

test("an old Firecracker is passed over on PATH, and is an error when named", async () => {
  const { choose, said } = await host();
  const old = programs("1.9.0");
  expect(await choose({ PATH: old })).toEqual(QEMU_ON_KVM);
  expect(said).toEqual([expect.stringContaining("1.9.0, older than 1.16.1")]);
  await expect(choose({ FW_FIRECRACKER: join(old, "firecracker") })).rejects.toThrow("older than");
  await expect(choose({ FW_FIRECRACKER: join(old, "absent") })).rejects.toThrow("is no program");
});

test("a missing Firecracker is downloaded once, with its checksum", async () => {
  const { choose, requests } = await host();
  const choice = await choose();
  expect(choice).toMatchObject({ name: "firecracker", jailer: expect.stringMatching(/jailer-v1\.16\.1-x86_64$/) });
  expect(await choose()).toEqual(choice);
  expect(requests).toEqual([`${ARCHIVE}.sha256.txt`, ARCHIVE]);
});

test.for([
  ["is published", (files) => ({ ...files, [ARCHIVE]: "tampered" })],
  ["holds no SHA-256 checksum", (files) => ({ ...files, [`${ARCHIVE}.sha256.txt`]: "<html>" })],
  ["status 404", () => ({})],
])("a download that fails (%s) installs nothing, says so, and leaves QEMU on KVM", async ([cause, publish]) => {
  const { choose, said, installed } = await host(publish);
  expect(await choose()).toEqual(QEMU_ON_KVM);
  expect(said.at(-1)).toMatch(new RegExp(`Using QEMU on KVM.*${cause}`));
  expect(installed()).toEqual([]);
  await expect(choose({ FW_VMM: "firecracker" })).rejects.toThrow(cause);
});

test("a Firecracker that needs libraries is refused, since its jail has none", async () => {
  const { choose } = await host();
  await expect(choose({ FW_FIRECRACKER: "/bin/sh" })).rejects.toThrow("linked dynamically");
});

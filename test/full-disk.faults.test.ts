import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, createWriteStream, globSync, mkdirSync, readdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Installation } from "@fireworks/benchmarks";
import { expect, onTestFinished, test } from "vitest";
import { exportStore, keyFileIn, openSqliteStore } from "../packages/store/src/index.ts";
import { record, release } from "../packages/store/test/samples.ts";
import { folderWith } from "./support/folder.ts";
import { CHECKOUT, eventually, isRunning, recorder } from "./support/platform.ts";

const MB = 2 ** 20;
const QUICK = ["--no-warmup", "--spares", "0"];

/** It touches memory that its snapshot has never used. */
const answering = (answer) => `exports.main = async ({ url }) => {
  if (url) await fetch(url);
  return { answer: ${answer}, filled: Buffer.alloc(48 * 2 ** 20, 1).length > 0 };
}`;

/** An installation whose home is a small filesystem of its own. */
async function onSmallDisk(type, megabytes, settings = {}) {
  const fw = await Installation.create(settings);
  mkdirSync(fw.home);
  if (type === "tmpfs") {
    execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "small", fw.home]);
  } else {
    const image = join(fw.folder, "disk");
    execFileSync("mkfs.ext4", ["-q", "-m", "0", image, `${megabytes}M`]);
    execFileSync("mount", ["-o", "loop", image, fw.home]);
  }
  onTestFinished(async () => {
    await fw.json("down");
    execFileSync("umount", ["--lazy", fw.home]);
    await fw[Symbol.asyncDispose]();
  });
  return fw;
}

/** The platform may write between the look and the taking. */
const fill = ({ home }, leftBytes) =>
  eventually(() => {
    const { bavail, bsize } = statfsSync(home);
    const bytes = bavail * bsize - leftBytes;
    if (bytes > 0)
      execFileSync("fallocate", ["-l", String(bytes), join(home, `ballast-${randomBytes(4).toString("hex")}`)]);
  });

function makeRoom({ home }) {
  for (const name of globSync("ballast-*", { cwd: home })) rmSync(join(home, name));
}

test.for([
  ["ext4", "gvisor"],
  ["tmpfs", "qemu"],
])("on a full %s, with %s: accepted calls end well, new work is refused, and all recovers", async ([type, FW_VMM]) => {
  const fw = await onSmallDisk(type, 1200, { FW_VMM });
  await fw.up();
  const { port, paths, release: answer } = await recorder({ hold: true });
  const flags = [...QUICK, "--fresh", "--max-clones", "1", "--allow", `host:${port}`];
  await fw.write({ "f.js": answering(1) });
  await fw.deploy("f.js", ...flags);
  await fw.write({ "f.js": answering(2) });
  const refusalOfDeploy = async () => JSON.parse((await fw.run(["deploy", "f.js", "--json"])).stdout).reason;

  await fill(fw, 50 * MB);
  expect(await refusalOfDeploy()).toBe("DISK_FULL");
  expect(readdirSync(join(fw.home, "work"))).toEqual([]);
  const accept = async () =>
    (await fw.api("POST", "namespaces/_/actions/f", { url: `http://host.fw.internal:${port}/` })).activationId;
  const ids = [await accept(), await accept(), await accept()];
  await eventually(() => expect(paths).toHaveLength(1));

  // The second time it also takes what the platform has just let go of.
  await fill(fw, 0);
  await eventually(() => expect(readdirSync(fw.home)).not.toContain("reserve"));
  await fill(fw, 0);
  const refused = await fw.post("f");
  expect([refused.status, (await refused.json()).reason, await refusalOfDeploy()]).toEqual([
    507,
    "DISK_FULL",
    "DISK_FULL",
  ]);
  const [running] = await fw.vmmPids();
  answer();
  await eventually(() => expect(isRunning(running)).toBe(false));
  // The next call has been tried by now.
  await sleep(1000);

  makeRoom(fw);
  for (const id of ids) {
    const { response } = await eventually(() => fw.api("GET", `namespaces/_/activations/${id}`));
    expect(response.result).toEqual({ answer: 1, filled: true });
  }
  expect(paths).toHaveLength(3);
  expect(await eventually(() => fw.call("f"))).toMatchObject({ answer: 1 });
});

test("an import that runs out of room, or is killed, leaves the store as it was", async () => {
  const source = folderWith();
  const file = join(source, "all.fw");
  {
    await using store = await openSqliteStore(source);
    await store.namespaces.ensure("guest");
    await store.releases.makeLive(release({ sha256: await store.code.put([Buffer.from("code")]) }));
    const large = () => record({ result: JSON.stringify("x".repeat(50_000)) });
    await Promise.all(Array.from({ length: 1000 }, () => store.activations.put(large())));
    await exportStore(store, createWriteStream(file));
  }
  const fw = await onSmallDisk("tmpfs", 200);
  copyFileSync(keyFileIn(source), keyFileIn(fw.home));
  async function counts() {
    await using store = await openSqliteStore(fw.home);
    return [(await store.releases.listLive()).length, await store.activations.count({ namespace: "guest" })];
  }

  await fill(fw, 20 * MB);
  expect(JSON.parse((await fw.run(["import", file, "--json"])).stdout).reason).toBe("DISK_FULL");
  expect([await counts(), readdirSync(join(fw.home, "store/code"))]).toEqual([[0, 0], []]);

  makeRoom(fw);
  const importer = spawn(join(CHECKOUT, "fw"), ["import", file], { env: fw.env, stdio: "ignore" });
  const ended = once(importer, "exit");
  // The code is written first, and the records take long enough after it.
  await expect.poll(() => readdirSync(join(fw.home, "store/code")), { interval: 1, timeout: 60_000 }).not.toEqual([]);
  importer.kill("SIGKILL");
  expect([await ended, await counts()]).toEqual([
    [null, "SIGKILL"],
    [0, 0],
  ]);
  await fw.json("import", file);
  expect(await counts()).toEqual([1, 1000]);
});

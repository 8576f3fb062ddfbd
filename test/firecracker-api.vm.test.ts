/** The driver against a stand-in. `npm run test:firecracker` runs it against the real program. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { FirecrackerApi } from "../packages/sandbox/src/firecracker/api.ts";
import { hostStampsClocks } from "../packages/sandbox/src/firecracker/clock-stamp.ts";
import { FirecrackerDriver } from "../packages/sandbox/src/firecracker/driver.ts";
import { ENCLOSURES_FOLDER, Enclosure } from "../packages/sandbox/src/guest/enclosure.ts";
import { eventually, isRunning } from "./support/platform.ts";
import { openSandboxHost } from "./support/sandbox-host.ts";

const STAND_IN = join(import.meta.dirname, "support/firecracker-stand-in.ts");
const stack = new AsyncDisposableStack();
let bench: Awaited<ReturnType<typeof openSandboxHost>>;
let driver: FirecrackerDriver;
let runFolder: string;
let code: string;

beforeAll(async () => {
  bench = await openSandboxHost(stack, "qemu");
  runFolder = join(bench.settings.home, "run");
  code = await bench.pack(await bench.folder("code"));
});
beforeEach(async () => {
  const assets = { ...bench.assets.sandbox, name: "firecracker", accel: "kvm", binary: "/bin/true", jailer: STAND_IN };
  driver = await FirecrackerDriver.open(assets, { addon: bench.sandbox.guests.addon, runFolder });
});
afterEach(async () => expect(await bench.leftovers()).toEqual([]));
afterAll(() => stack.disposeAsync());

/** Takes a VM through its life, and returns the calls that the stand-in accepted. */
async function callsOf({ from }, snapshotInto?: string) {
  const log = join(runFolder, "calls.jsonl");
  rmSync(log, { force: true });
  await using slot = await bench.sandbox.guests.network.takeSlot();
  const size = { memoryMb: 192, cpus: 2, diskMb: 0 };
  const launch = { slot, size, code, from, willSnapshot: Boolean(snapshotInto) };
  await using enclosure = new Enclosure({ folder: join(runFolder, ENCLOSURES_FOLDER), cgroups: undefined }, launch);
  const vm = await driver.create(enclosure, launch);
  await vm.start(() => ({ fireworks: { token: "t" } }));
  if (snapshotInto) await vm.snapshot(snapshotInto);
  return readFileSync(log, "utf8").trim().split("\n").map(JSON.parse);
}

test("boot, a layered snapshot and a restore make only documented calls, in an allowed order", async () => {
  const [base, layer] = [await bench.folder("base"), await bench.folder("layer")];
  expect(await callsOf({}, base)).toMatchObject([
    { call: "PUT /machine-config", body: { vcpu_count: 2, mem_size_mib: 192, track_dirty_pages: true } },
    { call: "PUT /boot-source", body: { boot_args: expect.stringContaining("clocksource=kvm-clock") } },
    ...["root", "agents", "code"].map((name) => ({ call: `PUT /drives/${name}`, body: { is_read_only: true } })),
    { call: "PUT /network-interfaces/eth0" },
    { call: "PUT /mmds/config", body: { version: "V2", ipv4_address: "169.254.77.1" } },
    { call: "PUT /actions" },
    { call: "PUT /mmds" },
    { call: "PATCH /vm", body: { state: "Paused" } },
    { call: "PUT /snapshot/create", body: { snapshot_type: "Diff" } },
    { call: "PUT /snapshot/create", body: { snapshot_type: "Full" } },
  ]);
  expect((await callsOf({ from: base }, layer))[0].body).toMatchObject({ track_dirty_pages: true });
  expect(await callsOf({ from: layer })).toMatchObject([
    {
      call: "PUT /snapshot/load",
      body: { mem_backend: { backend_type: "File" }, resume_vm: false, clock_realtime: hostStampsClocks() },
    },
    { call: "PUT /mmds", body: { fireworks: { token: "t" } } },
    { call: "PATCH /vm", body: { state: "Resumed" } },
  ]);
});

test.for([
  ["refuse", "VMM_REFUSED", "Firecracker refused PUT /snapshot/load: Load snapshot error: bad magic"],
  ["exit", "VMM_EXITED", "Firecracker ended (status 149)"],
  ["not JSON", "VMM_BAD_REPLY", "larger than the limit"],
  ["not HTTP", "VMM_BAD_REPLY", "is not HTTP"],
])("the fault '%s' in a restore is %s, and leaks nothing", async ([fault, code, message]) => {
  const from = await bench.folder(fault);
  for (const name of ["state", "memory"]) writeFileSync(join(from, name), fault);
  await expect(callsOf({ from })).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
});

test.for([
  ["sound diffs", "Diff"],
  ["wrong diffs", "Full"],
  ["no diffs", "Full"],
])("with %s, the first snapshot is whole, and later ones are %s", async ([fault, type]) => {
  const from = await bench.folder(fault);
  for (const name of ["state", "memory"]) writeFileSync(join(from, name), fault);
  const [first, second] = [await bench.folder(`${fault} 1`), await bench.folder(`${fault} 2`)];
  await callsOf({ from }, first);
  const later = (await callsOf({ from }, second)).filter(({ call }) => call === "PUT /snapshot/create");
  expect(later).toMatchObject([{ body: { snapshot_type: type } }]);
  for (const folder of [first, second]) expect(readFileSync(join(folder, "memory"), "utf8")).toMatch(/^whole/);
});

test("a tethered program dies with its parent, though it changes user as the jailer does", async () => {
  const becomingNobody = ["setpriv", "--reuid=65534", "sh", "-c", "echo $$; exec sleep 300"];
  const spawning = `child_process.spawn(process.argv[1], process.argv.slice(2), { stdio: ["pipe", "inherit", "inherit"] })`;
  const parent = spawn(process.execPath, ["-e", spawning, bench.assets.sandbox.helpers.tether, ...becomingNobody]);
  const pid = Number((await once(parent.stdout, "data"))[0]);
  expect(isRunning(pid)).toBe(true);
  parent.kill("SIGKILL");
  await eventually(() => expect(isRunning(pid)).toBe(false));
});

test("a path too long for a socket is refused by name", async () => {
  const connecting = FirecrackerApi.connect(join(bench.settings.home, "api.sock"), AbortSignal.timeout(10_000));
  await expect(connecting).rejects.toMatchObject({ code: "VMM_PATH_TOO_LONG" });
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RUNS_LONG_CASES } from "./support/long-cases.ts";
import { eventually, usePlatform } from "./support/platform.ts";
import { FIRST_ANSWER, snapshotsIn, TABLE, testPrefetch, WHOLE_TABLE } from "./support/restores.ts";

// Two snapshots fit, and three do not.
const platform = usePlatform({
  FW_VMM: "qemu",
  FW_TRUST_TENANTS: "on",
  FW_SNAPSHOT_QUOTA_MB: "380",
  FW_IDLE_SECONDS: "8",
});

testPrefetch(platform);

test("the working set leaves out what QEMU only read ahead", () => {
  const [{ snapshot }] = snapshotsIn(platform.fw.home).map(({ report }) => report);
  expect(snapshot.workingSetBytes).toBeLessThan(snapshot.bytes / 2);
});

test("REAP falls back to prefetching on QEMU; a spare's rehearsal runs no user code; idle spares go", async () => {
  const { fw } = platform;
  const { snapshot, warnings } = await platform.deploy("reap.js", TABLE, "--no-warmup", "--restore", "reap");
  expect([snapshot.restore, warnings]).toEqual(["prefetch", [expect.stringContaining("REAP needs Firecracker")]]);
  const reply = await fw.post("reap", WHOLE_TABLE);
  expect([reply.headers.get("x-fw-start"), await reply.json()]).toEqual(["spare", FIRST_ANSWER]);
  const mayUseHugePages = (pid) => /THP_enabled:\s*1/.test(readFileSync(`/proc/${pid}/status`, "utf8"));
  const [clone] = await fw.vmmPids();
  expect([clone, fw.status.pid].map(mayUseHugePages)).toEqual([false, mayUseHugePages(process.pid)]);
  await eventually(async () => expect(await fw.vmmPids()).toEqual([]));
});

test("the quota evicts the snapshot that was used longest ago, and its next call rebuilds it", async () => {
  const { fw } = platform;
  await fw.call("table");
  const [used] = snapshotsIn(fw.home).filter(({ report }) => report.warnings.length === 0);
  await platform.deploy("lazy.js", TABLE, "--no-warmup", "--restore", "lazy");
  const kept = snapshotsIn(fw.home);
  expect(kept.map(({ report }) => report.snapshot.restore).sort()).toEqual(["lazy", "prefetch"]);
  expect(kept.map(({ folder }) => folder)).toContain(used.folder);
  expect(await fw.call("reap", WHOLE_TABLE)).toEqual(FIRST_ANSWER);
  expect(snapshotsIn(fw.home)).toHaveLength(2);
});

test.runIf(RUNS_LONG_CASES)(
  "an expired snapshot is regenerated with another address layout, and serves meanwhile",
  async () => {
    const { fw } = platform;
    for (const name of ["table", "reap", "lazy"]) await fw.json("delete", name);
    // A tenant's bases are in the installation's own folder.
    const { key } = await fw.json("namespace", "create", "tenant");
    const code = `exports.main = () => ({ stack: /^.*\\[stack\\]/m.exec(require("fs").readFileSync("/proc/self/maps", "utf8"))[0] })`;
    await fw.write({ "layout.js": code });
    const asTenant = () => ({ FW_URL: fw.status.url, FW_KEY: key });
    expect(await fw.run(["deploy", "layout.js"], "", asTenant())).toMatchObject({ status: 0 });
    const layout = async () => {
      const reply = await fw.request("layout", { headers: { authorization: `Bearer ${key}` } });
      expect(reply.status).toBe(200);
      return (await reply.json()).stack;
    };
    const before = await layout();

    await fw.json("down");
    fw.env.FW_REGENERATE_HOURS = "100000";
    await fw.up();
    expect(await layout()).toBe(before);
    await eventually(() => expect(platform.log()).toContain("regenerated the snapshot of layout"));
    expect(await layout()).not.toBe(before);
    expect(snapshotsIn(fw.home)).toHaveLength(1);
  },
);

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, jailsIn, usePlatform } from "./support/platform.ts";
import { FIRST_ANSWER, snapshotsIn, TABLE, testPrefetch, WHOLE_TABLE } from "./support/restores.ts";

const platform = usePlatform({ FW_MEMORY_MB: "4096" });

testPrefetch(platform);

test("REAP installs the recorded pages from one file, serves the rest on demand, and dies with its pager", async () => {
  const { fw } = platform;
  const { snapshot } = await platform.deploy("reap.js", TABLE, "--no-warmup", "--spares", "0", "--restore", "reap");
  expect(snapshot.restore).toBe("reap");
  const { folder } = snapshotsIn(fw.home).find(({ report }) => report.snapshot.restore === "reap");
  expect(snapshot.workingSetBytes).toBeGreaterThan(2 ** 20);
  expect(statSync(join(folder, "pages")).size).toBeLessThan(snapshot.bytes / 2);
  console.log(`REAP recorded ${snapshot.workingSetBytes} of ${snapshot.bytes} bytes`);

  expect(await fw.call("reap", WHOLE_TABLE)).toEqual(FIRST_ANSWER);
  await eventually(() => expect(jailsIn(fw.home)).toHaveLength(1));
  const enclosure = join(fw.home, "run/firecracker", jailsIn(fw.home)[0]);
  expect(readdirSync(join(enclosure, "root"))).not.toContain("memory");
  const [pager, vmm] = ["pager.pid", "vmm.pid"].map((name) =>
    Number.parseInt(readFileSync(join(enclosure, name), "utf8"), 10),
  );
  expect(statSync(`/proc/${pager}`).uid).not.toBe(0);
  const [, privateKb] = /^Anonymous:\s+(\d+)/m.exec(readFileSync(`/proc/${vmm}/smaps_rollup`, "utf8"));
  expect(privateKb * 1024).toBeGreaterThan(snapshot.workingSetBytes);

  process.kill(pager, "SIGKILL");
  await eventually(() => expect(jailsIn(fw.home)).toEqual([]));
  expect(await fw.call("reap", WHOLE_TABLE)).toEqual(FIRST_ANSWER);
});

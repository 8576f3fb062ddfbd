import { connectToOpenWhisk, faasdom, onOpenWhisk } from "@fireworks/benchmarks";
import { expect, test } from "vitest";
import { usePlatform } from "./support/platform.ts";

// Fireworks speaks OpenWhisk's API, so it stands in for the installation that `fw bench paper --openwhisk` is given.
const platform = usePlatform({ FW_VMM: "process" });
const urlWith = (key) => platform.fw.status.url.replace("://", `://${key}@`);

test.for(["nodejs", "python"])(
  "an OpenWhisk baseline in %s is timed cold and warm, and leaves no action",
  async (runtime) => {
    const client = await connectToOpenWhisk(urlWith(platform.fw.status.key));
    const samples = await onOpenWhisk(client, faasdom("matrix-mult", runtime), 512).turn();
    expect(samples.map(([variant]) => variant)).toEqual(["OpenWhisk, cold", "OpenWhisk, warm"]);
    expect(samples.flatMap(([, sample]) => Object.values(sample)).filter(Number.isFinite)).toHaveLength(6);
    expect(await client.actions.list()).toEqual([]);
  },
);

test.for([
  ["without a key", () => platform.fw.status.url, "needs a URL with the key"],
  ["with a wrong key", () => urlWith("nobody:wrong-secret"), "OpenWhisk did not take the key"],
])("the benchmark refuses an OpenWhisk URL %s before it measures", async ([, url, cause]) => {
  const { status, stderr } = await platform.fw.run(["bench", "paper", "--openwhisk", url()], "", { FW_VMM: "qemu" });
  expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
  expect(stderr).not.toContain("wrong-secret");
});

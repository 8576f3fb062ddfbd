import openwhisk from "openwhisk";
import { expect, test } from "vitest";
import { eventually, usePlatform } from "./support/platform.ts";

/** Room for two clones. */
const platform = usePlatform({ FW_MEMORY_MB: "800" });
const client = () => openwhisk({ apihost: platform.fw.status.url, api_key: platform.fw.status.key });
const create = (name, action, kind = "nodejs:10") =>
  client().actions.create({ name, action, kind, annotations: { "provide-api-key": true } });
const invoke = (name, params) => client().actions.invoke({ name, params, blocking: true, result: true });

test("a client made at load calls its own function six deep, on a host with room for two", async () => {
  await create(
    "nest",
    `const ow = require("openwhisk")();
    async function main({ n = 0 }) {
      return n === 0 ? { depth: 0 } : { depth: 1 + (await ow.actions.invoke({ name: "nest", params: { n: n - 1 }, blocking: true, result: true })).depth };
    }`,
  );
  expect(await Promise.all([invoke("nest", { n: 6 }), invoke("nest", { n: 3 })])).toEqual([{ depth: 6 }, { depth: 3 }]);
});

test("endless recursion stops at the stated depth, through a client that says nothing of it", async () => {
  await create(
    "endless",
    `import json, os, urllib.error, urllib.request
def main(params):
    if "n" not in params:
        return {}
    url, key = os.environ["__OW_API_HOST"] + "/fn/endless?n=" + str(int(params["n"]) + 1), os.environ["__OW_API_KEY"]
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, headers={"Authorization": "Bearer " + key})))
    except urllib.error.HTTPError as error:
        return {"deepest": int(params["n"]), "reason": json.load(error)["reason"]}
`,
    "python:3.7",
  );
  expect(await invoke("endless", { n: 0 })).toEqual({ deepest: 20, reason: "TOO_DEEP" });
});

test("a sequence restores the next step's clone while one step runs, and guests have what FaaSdom reads", async () => {
  const { fw } = platform;
  const flags = ["--fresh", "--spares", "0", "--no-warmup"];
  for (const name of ["nest", "endless"]) await fw.json("delete", name);
  await platform.deploy("slow.js", "exports.main = () => new Promise((done) => setTimeout(done, 10000, {}))", ...flags);
  const files = [
    "/sys/class/dmi/id/product_uuid",
    "/proc/self/cgroup",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/uptime",
    "/sys/class/net/eth0/mtu",
  ];
  await platform.deploy(
    "reader.js",
    `exports.main = () => ({ texts: ${JSON.stringify(files)}.map((file) => require("fs").readFileSync(file, "utf8")) })`,
    ...flags,
  );
  await fw.json("sequence", "both", "slow", "reader");
  const { logs, response } = await fw.json("invoke", "both");
  expect(response.result.texts).toEqual([
    expect.stringMatching(/^[0-9a-f-]{36}\n$/),
    ...Array(5).fill(expect.stringMatching(/\d/)),
  ]);
  expect(await Promise.all(logs.map(async (id) => (await fw.json("activation", id)).startKind))).toEqual([
    "snapshot",
    "spare",
  ]);
});

test("--cron calls a function until a deploy leaves it out", async () => {
  const { fw } = platform;
  await platform.deploy("tick.js", "exports.main = () => ({})", "--cron", "* * * * * *");
  await eventually(async () => expect((await fw.json("logs", "tick")).length).toBeGreaterThan(1));
  await fw.deploy("tick.js");
  expect(await fw.json("trigger", "list")).toEqual([]);
  expect(await platform.refused("tick.js", "exports.main = () => ({})", "--cron", "61 * * * *")).toContain(
    "is not a schedule",
  );
});

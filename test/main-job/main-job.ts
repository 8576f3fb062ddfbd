import { globSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHECKOUT, eventually, hostNetwork, isRunning, jailsIn, recorder, usePlatform } from "../support/platform.ts";

const example = (name) => join(CHECKOUT, "examples", name);
const startOf = (reply) => reply.headers.get("x-fw-start");

/** Deploying and calling, on the sandbox that the settings choose. */
export function testMainJob(settings) {
  const networkBefore = hostNetwork();
  const platform = usePlatform({ FW_MEMORY_MB: "2048", ...settings });

  test("a deploy shows its stages and a curl line, and the function answers over HTTP and the command line", async () => {
    const { fw } = platform;
    const { status, stdout, stderr } = await fw.run(["deploy", example("hello.js")]);
    expect(status, stderr).toBe(0);
    expect(stderr).toMatch(/restore the base[\s\S]*load[\s\S]*compile[\s\S]*snapshot/);
    expect(stdout).toMatch(new RegExp(`curl .*${fw.status.key}.*${fw.status.url}/fn/hello`));

    const first = await fw.request("hello?name=Gr%C3%A2ce");
    expect([startOf(first), await first.json()]).toEqual(["spare", { greeting: "Hello, Grâce!" }]);
    const record = await fw.json("invoke", "hello", '{"name":"Ada"}');
    expect(record.response.result).toEqual({ greeting: "Hello, Ada!" });
    expect(record.logs).toEqual([expect.stringContaining("stdout: greeting Ada")]);
    expect(startOf(await fw.post("hello"))).toBe("warm");
    expect((await fw.request("hello", { headers: { authorization: "" } })).status).toBe(401);
  });

  test("fresh clones share the load and nothing after it, under a kernel and a user of their own", async () => {
    const source = `
    const fs = require("fs");
    const loaded = String(process.hrtime.bigint());
    let calls = 0;
    exports.main = ({ file = "warm-up" }) => {
      fs.writeFileSync("/tmp/" + file, "");
      const files = fs.readdirSync("/tmp").filter((name) => name.startsWith("mine"));
      const boot = fs.readFileSync("/proc/sys/kernel/random/boot_id", "utf8");
      return { shared: [loaded, ++calls], files, boot, uid: process.getuid(), random: Math.random() };
    };`;
    await platform.deploy("state.js", source, "--fresh", "--spares", "0");
    const replies = await Promise.all([0, 1, 2].map((id) => platform.fw.post("state", { file: `mine${id}` })));
    expect(replies.map(startOf)).toEqual(["snapshot", "snapshot", "snapshot"]);
    expect(replies[0].headers.get("server-timing")).toMatch(/queue.*network.*restore.*wake.*run/);
    const results = await Promise.all(replies.map((reply) => reply.json()));
    const shared = [results[0].shared[0], 1];
    expect(results).toMatchObject([0, 1, 2].map((id) => ({ shared, files: [`mine${id}`], uid: 1000 })));
    expect(results[0].boot).not.toBe(readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
    expect(new Set(results.map(({ random }) => random)).size).toBe(3);
  });

  test("a clone's first call runs TurboFan's code", async () => {
    const source = `
    function sumOfSquares(n) { let sum = 0; for (let i = 1; i <= n; i++) sum += i * i; return sum; }
    function main({ n, probe }) {
      if (!probe) return { sum: sumOfSquares(n) };
      require("v8").setFlagsFromString("--allow-natives-syntax");
      return { turbofan: new Function("f", "return %ActiveTierIsTurbofan(f)")(sumOfSquares) };
    }`;
    const { snapshot, jit } = await platform.deploy(
      "squares.js",
      source,
      "--fresh",
      "--spares",
      "0",
      "--warmup",
      '{"n":50}',
    );
    expect([snapshot.stage, jit.compiled]).toEqual(["post-jit", expect.arrayContaining(["sumOfSquares"])]);
    expect(await platform.fw.call("squares", { probe: true })).toEqual({ turbofan: true });
    expect(await platform.fw.call("squares", { n: 1000 })).toEqual({ sum: 333_833_500 });
  });

  test("Python is compiled, stays exact past 64 bits, and reports what it throws", async () => {
    const source = `def power(base, exponent):
    result = 1
    for _ in range(exponent):
        result *= base
    return result

def main(params):
    if params["exponent"] < 0:
        raise ValueError("no negative exponents")
    return {"power": power(params["base"], params["exponent"])}
`;
    const { snapshot, jit, warnings } = await platform.deploy(
      "power.py",
      source,
      "--warmup",
      '{"base":1,"exponent":50000}',
    );
    expect([snapshot.stage, jit.compiled, warnings]).toEqual(["post-jit", ["power"], []]);
    const power = async (exponent) => (await platform.fw.post("power", { base: 3, exponent })).text();
    expect(await power(5)).toMatch(/^\{"power": ?243\}$/);
    expect(await power(50)).toContain(String(3n ** 50n));

    const failed = await platform.fw.post("power", { base: 3, exponent: -1 });
    expect([failed.status, await failed.text()]).toEqual([502, expect.stringContaining("no negative exponents")]);
    expect((await platform.fw.run(["logs", "power"])).stdout).toMatch(/power\.py", line 9/);
    await platform.fw.json("delete", "power");
  });

  test("a clone reaches the host's ports only by --allow, and warm-up reaches none", async () => {
    const { port, paths } = await recorder();
    const source = `exports.main = ({ id }) =>
    fetch("http://host.fw.internal:${port}/" + id).then((reply) => reply.text(), () => "refused").then((text) => ({ text }))`;
    const { warnings } = await platform.deploy("allowed.js", source, "--allow", `host:${port}`, "--spares", "0");
    expect(warnings).toEqual([expect.stringContaining("tried to use the network")]);
    await platform.deploy("denied.js", source, "--no-warmup", "--spares", "0");
    expect(await platform.fw.call("allowed", { id: "a" })).toEqual({ text: "ok" });
    expect(await platform.fw.call("denied", { id: "b" })).toEqual({ text: "refused" });
    expect(paths).toEqual(["/a"]);
  });

  test("a broken deploy names its file and line, and the old version keeps serving", async () => {
    expect(await platform.refused("hello.js", "function main() {\n  let let = ;\n}")).toContain("hello.js:2");
    expect(await platform.refused("hello.js", "exports.main = () => ({});\n\nnull.crash;")).toContain("hello.js:3");
    expect(await platform.refused("hello.js", "const helper = 1;")).toMatch(/hello\.js[\s\S]*--handler/);
    expect(await platform.fw.call("hello", { name: "again" })).toEqual({ greeting: "Hello, again!" });
  });

  test("a call in flight finishes on its own version, and a late one gets 504", async () => {
    const { fw } = platform;
    const gate = await recorder({ hold: true });
    const version = (name) => `exports.main = async ({ url, spin }) => {
    while (spin);
    if (url) await fetch(url);
    return { name: "${name}" };
  }`;
    await platform.deploy("rolling.js", version("old"), "--allow", `host:${gate.port}`, "--timeout", "300");
    const inFlight = fw.call("rolling", { url: `http://host.fw.internal:${gate.port}/` });
    await eventually(() => expect(gate.paths).toHaveLength(1));
    await platform.deploy("rolling.js", version("new"), "--timeout", "5");
    expect(await fw.call("rolling")).toEqual({ name: "new" });
    gate.release();
    expect(await inFlight).toEqual({ name: "old" });

    expect((await fw.post("rolling", { spin: true })).status).toBe(504);
    expect(await fw.call("rolling")).toEqual({ name: "new" });
  });

  test("calls past the memory budget wait their turn, and each gets its own answer", async () => {
    const ids = Array.from({ length: 12 }, (_, id) => `mine${id}`);
    const results = await Promise.all(ids.map((file) => platform.fw.call("state", { file })));
    expect(results.map(({ files }) => files.join())).toEqual(ids);
  });

  test("fw down leaves nothing, and fw up has every function, with a damaged snapshot rebuilt", async () => {
    const { fw } = platform;
    for (const { name } of await fw.json("list")) if (name !== "hello") await fw.json("delete", name);
    await fw.call("hello");
    const pids = [fw.status.pid, ...(await fw.vmmPids())];
    expect(pids.length).toBeGreaterThan(1);
    await fw.json("down");
    expect([pids.filter(isRunning), jailsIn(fw.home), hostNetwork()]).toEqual([[], [], networkBefore]);

    for (const path of globSync("snapshots/*/state", { cwd: fw.home })) truncateSync(join(fw.home, path), 100);
    await fw.up();
    expect(await fw.call("hello", { name: "back" })).toEqual({ greeting: "Hello, back!" });
    expect(platform.log()).toMatch(/rebuilding the snapshot of hello 0\.0\.1: its file \\"state\\" is damaged/);
  });

  test("after a kill -9, the next start sweeps up and serves", async () => {
    const { fw } = platform;
    const [pids, jails] = [await fw.vmmPids(), jailsIn(fw.home)];
    process.kill(fw.status.pid, "SIGKILL");
    await eventually(() => expect(isRunning(fw.status.pid)).toBe(false));
    await fw.up();
    expect(await fw.call("hello")).toEqual({ greeting: "Hello, world!" });
    expect([pids.filter(isRunning), jailsIn(fw.home).filter((name) => jails.includes(name))]).toEqual([[], []]);
  });
}

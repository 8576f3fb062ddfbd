import { spawn } from "node:child_process";
import { once } from "node:events";
import { renameSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, eventually, recorder, usePlatform } from "./support/platform.ts";

const platform = usePlatform({ FW_LOG_LEVEL: "debug" });
const answering = (answer) =>
  `exports.main = (p) => { console.log("asked", p.word); if (p.fail) throw new Error("no"); return { answer: ${answer} } }`;

/** Starts a command that runs until it is stopped. Returns all that it has printed so far. */
function background(...args) {
  const child = spawn(join(CHECKOUT, "fw"), args, { cwd: platform.fw.folder, env: platform.fw.env });
  const ended = once(child, "exit");
  onTestFinished(async () => void (child.kill() && (await ended)));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  return () => output;
}

test.for([[[]], [["--vm"]]])(
  "fw dev %j reloads on save, keeps the last good build, and prints requests and logs",
  async ([flags]) => {
    const { fw } = platform;
    const save = async (code) => {
      await fw.write({ "dev/.swap": code });
      renameSync(join(fw.folder, "dev/.swap"), join(fw.folder, "dev/f.js"));
    };
    await save(answering(1));
    const output = background("dev", "dev/f.js", "--port", "0", ...flags);
    const url = await eventually(() => /f is at (\S+)/.exec(output())[1]);
    const answer = async () => (await (await fetch(`${url}/x?word=now`)).json()).answer;
    expect(await answer()).toBe(1);
    await eventually(() =>
      expect(output()).toMatch(new RegExp(`GET /x, success.*${flags[0] ? "spare" : ""} start\\n.*stdout: asked now`)),
    );
    await save("exports.main = (");
    await eventually(() => expect(output()).toMatch(/error: f: f.js:1.*The last good build still serves/s));
    expect(await answer()).toBe(1);
    await save(answering(2));
    await eventually(() => expect(output()).toContain("f is reloaded"));
    expect(await answer()).toBe(2);
    console.log(/f is reloaded.*/.exec(output())[0]);
  },
);

test("a project deploys only what has changed, and a rollback builds nothing", async () => {
  const { fw } = platform;
  const project = (memory) => ({
    functions: {
      one: {
        path: "src/one.js",
        env: { A: 1 },
        param: { word: "7" },
        domain: "One.Example",
        public: true,
        cron: "0 0 1 1 *",
      },
      two: { path: "src/two.js", warmup: false, spares: 0, timeout: memory },
    },
    sequences: { both: ["one", "two"] },
  });
  const deploy = async (files) => {
    await fw.write(files);
    return (await fw.json("deploy")).flatMap(({ name, changed }) => (changed ? name : []));
  };
  const first = `\uFEFF${JSON.stringify(project(5), null, 1).replaceAll("\n", "\r\n")}`;
  expect(await deploy({ "fireworks.json": first, "src/one.js": answering(1), "src/two.js": answering(2) })).toEqual([
    "one",
    "two",
    "both",
  ]);
  expect(await deploy({})).toEqual([]);
  expect(await deploy({ "fireworks.json": JSON.stringify(project(9)) })).toEqual(["two"]);
  expect(await deploy({ "src/one.js": answering(3) })).toEqual(["one"]);
  expect([await fw.call("one"), await fw.call("both")]).toEqual([{ answer: 3 }, { answer: 2 }]);
  expect(await fw.json("trigger", "list")).toMatchObject([{ name: "one-fw-cron" }]);

  const { status, stderr } = await fw.run(["rollback", "one"]);
  expect([status, stderr.trim().split("\n")]).toEqual([0, [expect.stringContaining("restore a clone")]]);
  expect(await fw.call("one")).toEqual({ answer: 1 });
});

test("a domain leads to its function at every path, and belongs to one function", async () => {
  const { fw } = platform;
  const [reply] = await once(
    get(`${fw.status.url}/api/v1?word=x`, { headers: { host: "one.example:443" } }),
    "response",
  );
  expect(await json(reply)).toEqual({ answer: 1 });
  expect((await fw.run(["deploy", "src/two.js", "--domain", "one.example"])).stderr).toContain("already leads to");
  const { key } = await fw.json("namespace", "create", "tenant");
  const asTenant = await fw.run(["deploy", "src/two.js", "--domain", "two.example"], "", {
    FW_URL: fw.status.url,
    FW_KEY: key,
  });
  expect(asTenant.stderr).toContain("may not use two.example");
});

test("logs and activations filter and follow, and inspect describes a function", async () => {
  const { fw } = platform;
  const output = background("logs", "-f", "--status", "error", "--grep", "NEEDLE");
  await eventually(() => expect(output()).toContain("No call matches"));
  for (const input of [{ word: "needle" }, { word: "hay", fail: true }, { word: "needle", fail: true }])
    await fw.post("one", input);
  await eventually(() => expect(output()).toContain("asked needle"));
  expect(output().match(/^--- /gm)).toHaveLength(1);
  expect(await fw.json("activations", "one", "--status", "error", "--since", "1h")).toHaveLength(2);
  expect(await fw.json("activations", "two")).toMatchObject([{ name: "two" }]);
  await eventually(async () =>
    expect(await fw.json("inspect", "one")).toMatchObject({
      snapshot: { stage: "post-jit", workingSetBytes: expect.any(Number) },
      jit: { compiled: [expect.stringContaining("main")] },
      clones: [{ hasSnapshot: true, warm: 1 }],
    }),
  );
  expect((await fw.run(["inspect", "one"])).stdout).toMatch(/working set +[\d.]+ MB; restore: prefetch/);
});

test("a trace is carried through a sequence and a nested call, into records, the log and metrics", async () => {
  const { fw } = platform;
  const code = `const client = require("openwhisk")();
    exports.main = async () => {
      const { traceId, parentSpanId } = await client.actions.invoke({ name: "two", blocking: true });
      return { own: process.env.TRACEPARENT, traceId, parentSpanId };
    }`;
  const action = {
    exec: { kind: "nodejs", code },
    annotations: [{ key: "provide-api-key", value: true }],
    options: { warmup: [] },
  };
  await fw.api("PUT", "namespaces/_/actions/outer", action);
  await fw.json("sequence", "chain", "outer");
  const traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
  const inner = await (
    await fw.request("chain", { headers: { traceparent: `00-${traceId}-00f067aa0ba902b7-01` } })
  ).json();
  const [[chain], [outer]] = [await fw.json("activations", "chain"), await fw.json("activations", "outer")];
  const spanOf = ({ activationId }) => activationId.slice(0, 16);
  expect([chain, outer, inner]).toMatchObject(
    ["00f067aa0ba902b7", spanOf(chain), spanOf(outer)].map((parentSpanId) => ({ traceId, parentSpanId })),
  );
  expect(inner.own).toBe(`00-${traceId}-${spanOf(outer)}-01`);
  expect(platform.log()).toContain(`"activationId":"${outer.activationId}","traceId":"${traceId}"`);

  const metrics = (key) => fetch(`${fw.status.url}/metrics`, { headers: { authorization: `Bearer ${key}` } });
  expect((await metrics("wrong")).status).toBe(401);
  const text = await (await metrics(fw.status.key)).text();
  expect(text).toContain('fw_calls_total{namespace="guest",function="outer",version="0.0.1",outcome="success"} 1');
  expect(text).toMatch(/fw_call_seconds_count\{start="warm"\} [1-9].*fw_clones\{invoker="[^"]+",kind="warm"\} [1-9]/s);
});

const STREAMERS = {
  "generator.js": `exports.handler = async function* ({ queryStringParameters: { url, fail } }) {
    yield "first,"; await fetch(url); if (fail) throw new Error("midway"); yield Buffer.from("é") }`,
  "server.js": `module.exports = require("http").createServer(async (request, response) => {
    const query = new URL(request.url, "http://x").searchParams;
    response.write("first,"); await fetch(query.get("url")); query.has("fail") ? response.destroy() : response.end("é") })`,
  "wsgi.py": `import urllib.parse, urllib.request
def app(environ, start_response):
    query = urllib.parse.parse_qs(environ["QUERY_STRING"])
    start_response("200 OK", [])
    yield b"first,"
    urllib.request.urlopen(query["url"][0]).read()
    if "fail" in query:
        raise ValueError("midway")
    yield "é".encode()
`,
};

test.for(Object.entries(STREAMERS))(
  "%s streams its response, and a failure midway cuts it off",
  async ([file, source]) => {
    const [whole, failing] = [await recorder({ hold: true }), await recorder({ hold: true })];
    const allowed = [whole, failing].flatMap(({ port }) => ["--allow", `host:${port}`]);
    const { name } = await platform.deploy(file, source, "--no-warmup", "--no-jit", "--spares", "0", ...allowed);
    const afterFirstPart = async ({ port, release }, query = "") => {
      const { body } = await platform.fw.request(`${name}?url=http://host.fw.internal:${port}/${query}`);
      const reader = body.pipeThrough(new TextDecoderStream()).getReader();
      expect((await reader.read()).value).toBe("first,");
      release();
      return reader;
    };
    const reader = await afterFirstPart(whole);
    expect([(await reader.read()).value, (await reader.read()).done]).toEqual(["é", true]);
    await expect((await afterFirstPart(failing, "&fail=1")).read()).rejects.toThrow();
  },
);

import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { FRESH, testCloneRules, variety } from "./support/clone-rules.ts";
import { RUNS_LONG_CASES } from "./support/long-cases.ts";
import { usePlatform } from "./support/platform.ts";

const platform = usePlatform();
const stageOf = ({ snapshot }) => snapshot.stage;

testCloneRules(platform);
describe.runIf(RUNS_LONG_CASES)("on microVMs", () => testCloneRules(usePlatform({ FW_VMM: "qemu" })));

test("a sample that was asked for is a real call, even if it is {}", async () => {
  const source = "let calls = 0; exports.main = () => ({ calls: ++calls })";
  expect(stageOf(await platform.deploy("asked.js", source, "--warmup", "{}", ...FRESH))).toBe("post-jit");
  expect((await platform.fw.call("asked")).calls).toBeGreaterThan(1);
});

test("a function that keeps its effects from the default sample by FW_WARMUP is compiled", async () => {
  const source = "let calls = 0; exports.main = () => ({ calls: process.env.FW_WARMUP ? 0 : ++calls })";
  expect(stageOf(await platform.deploy("guarded.js", source, ...FRESH))).toBe("post-jit");
  expect(await platform.fw.call("guarded")).toEqual({ calls: 1 });
});

test.for([
  ["drawn.js", "\nconst id = Math.random(); exports.main = () => ({ id })"],
  ["drawn.py", "import uuid\nID = uuid.uuid4().hex\ndef main(p):\n    return {'id': ID}\n"],
])("%s: a value that the function's own load draws is shared, and its line is named", async ([file, source]) => {
  const { warnings } = await platform.deploy(file, source, ...FRESH);
  expect(warnings).toEqual([expect.stringContaining(`${file}:2`)]);
  expect(await variety("drawn", platform)).toEqual({ id: 1 });
});

test("a pool that a package fills in an asked sample is not in the snapshot", async () => {
  const files = {
    "package.json": '{"dependencies":{"uid":"2.0.2"}}',
    "index.js": "const { uid } = require('uid'); exports.main = () => ({ id: uid(16) })",
  };
  const { warnings } = await platform.deploy("pooled", files, "--warmup", "{}", ...FRESH);
  expect(warnings).toEqual([expect.stringContaining("uid draw")]);
  expect(await variety("pooled", platform)).toEqual({ id: 4 });
});

test("a generator in native code is fresh in each clone", async () => {
  const files = {
    "requirements.txt": "uuid-utils\n",
    "main.py": "import uuid_utils\nuuid_utils.uuid4()\ndef main(p):\n    return {'id': str(uuid_utils.uuid4())}\n",
  };
  await platform.deploy("native", files, ...FRESH);
  expect(await variety("native", platform)).toEqual({ id: 4 });
});

test.for([
  [
    "parent.js",
    `const helper = require("child_process").spawn(process.execPath, ["-e", "Math.random(); process.stdin.on('data', () => console.log(Math.random()))"]);
    exports.main = () => new Promise((done) => { helper.stdout.once("data", (id) => done({ id: String(id) })); helper.stdin.write("a") })`,
  ],
  [
    "parent.py",
    `import subprocess, sys
SCRIPT = "import random\\nwhile True: input(); print(random.random(), flush=True)"
helper = subprocess.Popen([sys.executable, "-c", SCRIPT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
def main(p):
    print(file=helper.stdin, flush=True)
    return {"id": helper.stdout.readline()}
`,
  ],
])("%s: each clone starts the load's child process itself", async ([file, source]) => {
  const { snapshot } = await platform.deploy(file, source, ...FRESH);
  expect(snapshot).toMatchObject({ stage: "post-import", reason: expect.stringContaining("child process") });
  expect(await variety("parent", platform)).toEqual({ id: 4 });
});

test.for([
  ["read.js", "const token = process.env.TOKEN.slice(-4); exports.main = () => ({ token })"],
  ["copied.js", "const { TOKEN = 'none' } = { ...process.env }; exports.main = () => ({ token: TOKEN.slice(-4) })"],
  ["copy.py", "import os\nALL = dict(os.environ)\ndef main(p):\n    return {'token': ALL.get('TOKEN', 'none')[-4:]}\n"],
])("%s: a secret that the load needs is there, in no snapshot, and can be changed", async ([file, source]) => {
  const { fw } = platform;
  await fw.run(["secret", "set", "TOKEN"], "first-6d1f04");
  const { name, snapshot } = await platform.deploy(file, source, "--secret", "TOKEN");
  expect(snapshot).toMatchObject({ stage: "post-import", reason: expect.stringContaining("--secret TOKEN:load") });
  expect(await fw.call(name)).toEqual({ token: "1f04" });
  await fw.run(["secret", "set", "TOKEN"], "second-b7e2");
  expect(await fw.call(name)).toEqual({ token: "b7e2" });
  await fw.json("delete", name);
  await platform.deploy(file, source, "--secret", "TOKEN", "--spares", "0");
  expect(spawnSync("grep", ["-rlF", "second-b7e2", `${fw.home}/snapshots`]).status).toBe(1);
  await fw.json("delete", name);
});

test("a package that reads what the function set up before importing it is not imported sooner", async () => {
  const files = {
    "index.js": `process.env.MODE = "set"; const { mode } = require("modal"); require("ids");
      exports.main = () => ({ mode })`,
    "node_modules/modal/index.js": "exports.mode = process.env.MODE ?? 'unset'",
    "node_modules/ids/index.js": "exports.prefix = Math.random()",
  };
  expect(stageOf(await platform.deploy("ordered", files, "--include", "node_modules", ...FRESH))).toBe("post-import");
  expect(await platform.fw.call("ordered")).toEqual({ mode: "set" });
});

test("a function with a hook keeps its full snapshot", async () => {
  const files = {
    "index.js": `const ids = require("ids"); require("fireworks").afterRestore(ids.renew);
      exports.main = () => ({ id: ids.prefix })`,
    "node_modules/ids/index.js": "(exports.renew = () => { exports.prefix = Math.random() })()",
  };
  expect(stageOf(await platform.deploy("hooked", files, "--include", "node_modules", ...FRESH))).toBe("post-jit");
  expect(await variety("hooked", platform)).toEqual({ id: 4 });
});

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RUNS_LONG_CASES } from "./support/long-cases.ts";
import { QUICKLY, stagesOf, usePlatform } from "./support/platform.ts";

const platform = usePlatform();
const microVms = usePlatform({ FW_VMM: "qemu" });
const json = JSON.stringify;
const HOST_BOOT = readFileSync("/proc/sys/kernel/random/boot_id", "utf8");

test("npm packages follow the lockfile, leave dev packages out, and are cached", async () => {
  const dependencies = { ms: "^2.0.0" };
  const files = {
    "package.json": `\uFEFF${json({ dependencies, devDependencies: { "left-pad": "1.3.0" } })}`,
    "package-lock.json": json({
      lockfileVersion: 3,
      packages: {
        "": { dependencies },
        "node_modules/ms": { version: "2.0.0" },
        "node_modules/left-pad": { version: "1.3.0", dev: true },
      },
    }),
    "index.js": `exports.main = () => ({ ms: require("ms/package.json").version, all: require("fs").readdirSync("node_modules") })`,
  };
  expect(stagesOf(await platform.deploy("locked", files, ...QUICKLY))).toContain("install dependencies");
  expect(await platform.fw.call("locked")).toEqual({ ms: "2.0.0", all: [".package-lock.json", "ms"] });
  expect(stagesOf(await platform.deploy("locked", files, ...QUICKLY))).not.toContain("install dependencies");
});

test("a prebuilt addon loads, and the AWS SDK and openwhisk are there when imported", async () => {
  await platform.deploy(
    "prebuilt",
    {
      "package.json": json({ dependencies: { "@node-rs/xxhash": "1.7.6" } }),
      "index.js": `const { xxh32 } = require("@node-rs/xxhash");
      const { STSClient } = require("@aws-sdk/client-sts");
      exports.main = () => ({ hash: xxh32(""), aws: STSClient.name, openwhisk: typeof require("openwhisk") });`,
    },
    ...QUICKLY,
  );
  expect(await platform.fw.call("prebuilt")).toEqual({ hash: 0x02cc5d05, aws: "STSClient", openwhisk: "function" });
});

test("install scripts and node-gyp run in a sandbox, and not on the host", async () => {
  const mark = join(platform.fw.folder, "script-ran-here");
  const script = `const fs = require("fs");
    fs.writeFileSync("built-on.txt", fs.readFileSync("/proc/sys/kernel/random/boot_id"));
    try { fs.writeFileSync(${json(mark)}, "") } catch {}`;
  await platform.deploy(
    "scripted",
    {
      "package.json": json({
        dependencies: { answer: "file:answer" },
        scripts: { postinstall: "node answer/note.js" },
      }),
      "answer/package.json": json({
        name: "answer",
        version: "1.0.0",
        main: "build/Release/answer.node",
        scripts: { prepare: "node note.js" },
      }),
      "answer/note.js": script,
      "answer/binding.gyp": json({ targets: [{ target_name: "answer", sources: ["answer.c"] }] }),
      "answer/answer.c":
        "#include <node_api.h>\nNAPI_MODULE_INIT() { napi_value n; napi_create_int32(env, 6 * 7, &n); return n; }\n",
      "index.js": `exports.main = () => ({ answer: require("answer"), builtOn: require("fs").readFileSync("built-on.txt", "utf8") })`,
    },
    ...QUICKLY,
  );
  const { answer, builtOn } = await platform.fw.call("scripted");
  expect([answer, builtOn.length, existsSync(mark)]).toEqual([42, HOST_BOOT.length, false]);
  expect(builtOn).not.toBe(HOST_BOOT);
});

test.for([
  ["the default sandbox", platform],
  ["microVMs", microVms],
])("on %s, a registry package's install script runs once, and its result is cached", async ([, host], { skip }) => {
  skip(host === microVms && !RUNS_LONG_CASES);
  const files = {
    "package.json": json({ dependencies: { esbuild: "0.28.2" } }),
    "index.js": `exports.main = () => ({ start: require("fs").readFileSync("node_modules/esbuild/bin/esbuild", "latin1").slice(1, 4) })`,
  };
  expect(stagesOf(await host.deploy("swapped", files, ...QUICKLY))).toContain("install dependencies");
  expect(stagesOf(await host.deploy("swapped", files, ...QUICKLY))).not.toContain("install dependencies");
  // Its script replaces a JavaScript launcher with the program itself.
  expect(await host.fw.call("swapped")).toEqual({ start: "ELF" });
});

test("binary wheels load, and boto3, numpy and requests are there without asking", async () => {
  await platform.deploy(
    "wheels",
    {
      "Requirements.txt": Buffer.from("\uFEFFmarkupsafe==3.0.2  # has a C module\r\n", "utf16le"),
      "main.py": `import boto3, numpy, requests
from markupsafe import _speedups, escape
def main(params):
    return {"text": escape("<b>"), "sum": int(numpy.arange(5).sum()), "has": [boto3.Session.__name__, requests.get.__name__]}
`,
    },
    ...QUICKLY,
  );
  expect(await platform.fw.call("wheels")).toEqual({ text: "&lt;b&gt;", sum: 10, has: ["Session", "get"] });
});

test("a package that has only source is built in a sandbox, and not on the host", async () => {
  const mark = join(platform.fw.folder, "setup-ran-here");
  await platform.deploy(
    "sourced",
    {
      "requirements.txt": "./answer\ndocopt==0.6.2\n",
      "answer/setup.py": `import os, setuptools
if os.path.isdir(os.path.dirname(${json(mark)})):
    open(${json(mark)}, "w")
setuptools.setup(name="c_answer", version="1", ext_modules=[setuptools.Extension("c_answer", ["answer.c"])])
`,
      "answer/answer.c": `#include <Python.h>
      static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "c_answer"};
      PyMODINIT_FUNC PyInit_c_answer(void) { PyObject *m = PyModule_Create(&definition); PyModule_AddIntConstant(m, "value", 6 * 7); return m; }`,
      "main.py":
        'import c_answer, docopt\ndef main(params):\n    return {"answer": c_answer.value, "docopt": docopt.__version__}\n',
    },
    ...QUICKLY,
  );
  expect([await platform.fw.call("sourced"), existsSync(mark)]).toEqual([{ answer: 42, docopt: "0.6.2" }, false]);
});

test("a function that pins another numpy gets it, and is compiled all the same", async () => {
  const { jit } = await platform.deploy(
    "pinned",
    {
      "requirements.txt": "numpy==2.1.3",
      "main.py":
        'import numpy\ndef main(params):\n    total = 0\n    for i in range(9):\n        total += i\n    return {"numpy": numpy.__version__}\n',
    },
    "--spares",
    "0",
  );
  expect(jit.compiled).toEqual(["main"]);
  expect(await platform.fw.call("pinned")).toEqual({ numpy: "2.1.3" });
});

test("a version that does not exist, a repository out of reach and a failing script each name their cause", async () => {
  const node = (manifest) => ({ "package.json": json(manifest), "index.js": "exports.main = () => ({})" });
  expect(await platform.refused("absent", node({ dependencies: { ms: "99.0.0" } }))).toContain("ms@99.0.0");
  expect(await platform.refused("cloned", node({ dependencies: { a: "git+http://127.0.0.1:9/a.git" } }))).toContain(
    "127.0.0.1",
  );
  expect(
    await platform.refused("failing", node({ scripts: { install: "echo no compiler for this && exit 3" } })),
  ).toContain("no compiler for this");
  expect(
    await platform.refused("absent-py", { "requirements.txt": "flask==99.0", "main.py": "def main(p): ..." }),
  ).toMatch(/flask==99/);
});

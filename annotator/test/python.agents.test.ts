import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { annotate, showAnnotated } from "../src/index.ts";

const CONDA_ENV = path.join(import.meta.dirname, "../../deploy/conda-env.sh");
const python = path.join(
  execFileSync(CONDA_ENV, ["python"], { encoding: "utf8", timeout: 600_000 }).trim(),
  "bin/python3",
);
const HOT = "def total(n):\n    s = 0\n    for i in range(n):\n        s += i\n    return s\n";

const survey = (files: Record<string, string>, jit = true) =>
  annotate({ runtime: "python", root: folderWith(files), entry: { file: "main.py" }, jit, python });

test("Numba is needed in the snapshot only when the user imports it", async () => {
  expect(await survey({ "main.py": `import requests\n${HOT}` })).toEqual({
    output: ".fw/python",
    needsNumba: false,
    imports: ["requests"],
    warnings: [],
  });
  expect((await survey({ "main.py": "import numba" }, false)).needsNumba).toBe(true);
});

test("a syntax error has its place and a code frame", async () => {
  await expect(survey({ "main.py": "import lib", "lib.py": "\ndef broken(:\n" })).rejects.toMatchObject({
    code: "BAD_SOURCE",
    message: expect.stringMatching(/^lib\.py:2: .*> 2 \| def broken\(:$/s),
  });
});

test("showing a file runs and writes nothing", async () => {
  const root = folderWith({ "json.py": "raise SystemExit(9)", "hot.py": `import json\n${HOT}` });
  expect(await showAnnotated(path.join(root, "hot.py"), { python })).toContain("# total: a candidate");
  expect(readdirSync(root)).toEqual(["hot.py", "json.py"]);
});

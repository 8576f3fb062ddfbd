import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { readProject } from "../src/project/project-file.ts";

function read(project) {
  const folder = folderWith({
    "fireworks.json": typeof project === "string" ? project : JSON.stringify(project),
    "in.json": "[1]",
  });
  return { folder, ...readProject(join(folder, "fireworks.json")) };
}

test("a function's fields are its flags, with paths taken from the file's folder", () => {
  const fields = {
    maxClones: 2,
    "env-file": ".env",
    jit: false,
    fresh: false,
    secret: ["A:load"],
    warmup: [{ n: 1 }, "@in.json"],
  };
  const { folder, functions, sequences } = read({
    functions: { f: { path: "a b.js", ...fields, env: { B: "x=y" }, param: { text: "7", number: 7 } } },
    sequences: { s: ["f"], t: { steps: ["f"], cron: "* * * * *" } },
  });
  expect(functions).toEqual([
    {
      path: join(folder, "a b.js"),
      flags: {
        name: "f",
        maxClones: 2,
        envFile: [join(folder, ".env")],
        jit: false,
        warmup: ['{"n":1}', "[1]"],
        env: [["B", "x=y"]],
        secret: [{ name: "A", atLoad: true }],
        param: [
          { key: "text", value: "7" },
          { key: "number", value: 7 },
        ],
      },
    },
  ]);
  expect(sequences).toEqual([
    { name: "s", steps: ["f"] },
    { name: "t", steps: ["f"], cron: "* * * * *" },
  ]);
});

test.for([
  ["{", "is not valid JSON"],
  [{ functions: { f: {} } }, "functions.f.path"],
  [{ functions: { f: { path: "f.js", memroy: 1 } } }, "functions.f: unknown option '--memroy"],
  [{ functions: { f: { path: "f.js", cpus: 99 } } }, "from 1 to 16"],
  [{ functions: {}, sequnces: {} }, "sequnces"],
])("%j is refused with its place", ([project, fault]) => {
  expect(() => read(project)).toThrow(fault);
});

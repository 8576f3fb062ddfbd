import { expect, test } from "vitest";
import { plainAnswers } from "./support/plain-process.ts";
import { usePlatform } from "./support/platform.ts";
import { statefulPrograms } from "./support/stateful-programs.ts";

const platform = usePlatform();
const SEED = Number(process.env.SEED ?? 2);
/** A deploy takes seconds. The Node.js agent's own tests try every kind that is not in a file. */
const NODE_KINDS = [
  "none",
  "variable",
  "private field",
  "module loaded by a call",
  "position in a file",
  "file",
  "folder",
];

const programs = [
  ...(await statefulPrograms("node", SEED)).filter(({ kind }) => NODE_KINDS.includes(kind)),
  ...(await statefulPrograms("python", SEED)),
].map((program) => ({ ...program, entry: Object.keys(program.files)[0] }));

test.for(programs)("$entry with state in $kind: a new clone answers as a new process does", async (program) => {
  const folder = `program-${programs.indexOf(program)}`;
  const flags = ["--env", "SCRATCH=/tmp", "--max-clones", "1", "--include", "node_modules"];
  const { name } = await platform.deploy(folder, program.files, ...flags);
  const answers = [];
  for (const call of program.calls) answers.push(await platform.fw.call(name, call));
  await platform.fw.api("DELETE", `namespaces/_/actions/${name}`);
  expect(answers).toEqual(await plainAnswers(program));
});

import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { plainAnswers } from "../../../test/support/plain-process.ts";
import { statefulPrograms } from "../../../test/support/stateful-programs.ts";
import { loaded, useAgent } from "./guest.ts";

useAgent();

/** Files are not the agent's to watch. */
const programs = (await statefulPrograms("node", 1)).filter(({ kind }) => !["file", "folder"].includes(kind));

async function afterSample(files, options = {}) {
  const guest = await loaded(files, { isWatched: true, env: { SCRATCH: folderWith() }, ...options });
  await guest.ask({ type: "inspect", recordState: true });
  await guest.warmUp({});
  const { trace } = await guest.ask({ type: "inspect" });
  return { guest, trace };
}

test.for(programs)("state in $kind: the sample's trace is found, or later calls show none", async (program) => {
  const { guest, trace } = await afterSample(program.files);
  if (program.kind === "none") expect(trace).toBeUndefined();
  if (trace !== undefined) return expect(trace).toMatch(/^(changed|cannot be shown|imported)/);
  await guest.snapshot();
  const answers = [];
  for (const call of program.calls) answers.push(await guest.call(call));
  expect(answers).toEqual(await plainAnswers(program));
});

test.for([
  ["logs", "console.log('a', { b: 1 }); console.error('c');"],
  ["waits", "await new Promise((done) => setTimeout(done, 1));"],
  ["reads a file", "await require('fs/promises').readFile(__filename);"],
  ["hashes and draws", "require('crypto').createHash('md5').update(crypto.randomUUID() + Math.random()).digest();"],
  ["changes only what it made", "const own = new Map(); own.set(1, new URL('http://a/')); Buffer.from('a');"],
  ["reads a table", "table.get(1).toFixed(); pattern.test('a');"],
])("a function that only %s leaves no trace", async ([, statement]) => {
  const source = `require("crypto"); require("fs/promises"); const table = new Map([[1, 2]]), pattern = /a/;
    exports.main = async () => { ${statement} return {} }`;
  expect((await afterSample(source)).trace).toBeUndefined();
});

test.for([
  ["let next = 0; exports.main = () => ({ n: ++next })", "changed `next`"],
  ["exports.main = () => { setInterval(() => {}, 1e6).unref() }", "left a timer"],
  ["exports.main = () => { process.chdir('/') }", "changed the working folder"],
])("the trace of %s is named", async ([source, trace]) => {
  expect((await afterSample(source)).trace).toBe(trace);
});

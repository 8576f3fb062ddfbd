import { parseSettings } from "@fireworks/core";
import { ensurePython } from "@fireworks/deploy";
import { run } from "@fireworks/native";
import { folderWith } from "./folder.ts";

const NODE_CALLER = `const { main } = require("./index.js"), answers = [];
  for (const call of JSON.parse(process.argv[1])) answers.push(await main(call));
  console.log(JSON.stringify(answers));`;
const PYTHON_CALLER =
  "import json, sys, main; print(json.dumps([main.main(call) for call in json.loads(sys.argv[1])]))";

/** What a newly started process, with no platform, answers to these calls of the program's `main`. */
export async function plainAnswers({ files, calls }) {
  const options = { cwd: folderWith(files), env: { SCRATCH: folderWith() } };
  const given = JSON.stringify(calls);
  if (!("main.py" in files)) {
    return JSON.parse(await run(process.execPath, ["-e", `(async () => { ${NODE_CALLER} })()`, given], options));
  }
  const python = await ensurePython(parseSettings(process.env), console.error);
  return JSON.parse(await run(python, ["-c", PYTHON_CALLER, given], options));
}

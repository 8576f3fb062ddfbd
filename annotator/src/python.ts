import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { FwError, MIB } from "@fireworks/core";
import { z } from "zod";
import type { FunctionFolder } from "./function-folder.ts";
import { importFolders } from "./python-entry.ts";
import { sourceError } from "./source-error.ts";

/**
 * The annotator reads code with the compiler's own modules, so that the two always agree. In the builder's
 * bundle, the first of these folders has both.
 */
const PYTHON_PATH = ["../python", "../../runtimes/python"].map((folder) => path.join(import.meta.dirname, folder));
const TIME_LIMIT_MS = 120_000;

const Survey = z.object({ imports: z.array(z.string()) });
const Fault = z.object({ error: z.object({ file: z.string(), line: z.int().nullish(), message: z.string() }) });

/** Lists them in a file that the survey, the agent and the compiler all read. Returns the folder of that file. */
export function declareImportFolders(folder: FunctionFolder, entry: string): string {
  const output = folder.emptyOutput("python");
  writeFileSync(path.join(output, "import-folders"), importFolders(folder, entry).join("\n"));
  return path.relative(folder.root, output);
}

export async function surveyPython(
  python: string,
  folder: FunctionFolder,
  entry: string,
): Promise<z.infer<typeof Survey>> {
  const reply: unknown = JSON.parse(await runTool(python, ["survey", folder.root, entry]));
  const fault = Fault.safeParse(reply).data?.error;
  if (fault) throw sourceError({ ...fault, line: fault.line || 1 }, folder.read(fault.file));
  return Survey.parse(reply);
}

export async function showPython(python: string, folder: FunctionFolder, file: string): Promise<string> {
  // The survey reports a syntax error in the form that a deploy does.
  await surveyPython(python, folder, file);
  return runTool(python, ["show", path.join(folder.root, file)]);
}

async function runTool(python: string, args: string[]): Promise<string> {
  try {
    // -P, -s and -B: nothing of the user's is imported or written.
    const { stdout } = await promisify(execFile)(python, ["-P", "-s", "-B", "-m", "fireworks_annotator", ...args], {
      env: { PYTHONPATH: PYTHON_PATH.join(path.delimiter), PYTHONUTF8: "1" },
      timeout: TIME_LIMIT_MS,
      killSignal: "SIGKILL",
      maxBuffer: 64 * MIB,
    });
    return stdout;
  } catch (cause) {
    const { stdout, stderr, killed, message } = cause as Error & { stdout?: string; stderr?: string; killed?: boolean };
    if (stdout?.startsWith('{"error"')) return stdout;
    const reason = killed ? `it took over ${TIME_LIMIT_MS / 1000} s` : stderr?.trim().split("\n").at(-1) || message;
    throw new FwError("COMMAND_FAILED", `The Python annotator failed: ${reason}`, { cause });
  }
}

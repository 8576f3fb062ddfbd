import { spawn } from "node:child_process";
import { basename } from "node:path";
import { type ErrorCode, FwError, MIB } from "@fireworks/core";

const DEFAULT_TIMEOUT_MS = 120_000;
const KEPT_OUTPUT_BYTES = 16 * MIB;
const SHOWN_LINES = 20;

export interface RunOptions {
  input?: string | Buffer;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  /** The child's descriptors from 3 on. */
  descriptors?: number[];
  failsAs?: ErrorCode;
  signal?: AbortSignal;
}

/** The command for a child that the kernel kills when this process ends, however it ends. */
export const dyingWithParent = (program: string, args: string[]): [string, string[]] => [
  "/usr/bin/setpriv",
  ["--pdeathsig=KILL", program, ...args],
];

/** Runs a program to its end and returns its stdout. The child is forked before this returns. */
export function run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  const {
    input,
    cwd,
    env,
    signal,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    descriptors = [],
    failsAs = "COMMAND_FAILED",
  } = options;
  return new Promise((resolve, reject) => {
    const child = spawn(...dyingWithParent(program, args), {
      cwd,
      env,
      signal,
      killSignal: "SIGKILL",
      stdio: ["pipe", "pipe", "pipe", ...descriptors],
    });
    const fail = (what: string): void => reject(new FwError(failsAs, `${basename(program)} ${what}`));
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      fail(`did not finish in ${timeoutMs / 1000} s.`);
    }, timeoutMs);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.setEncoding("utf8").on("data", (text: string) => {
        output[name] = (output[name] + text).slice(-KEPT_OUTPUT_BYTES);
      });
    }
    // A program that fails before it reads its input is reported by its status.
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", (error) => fail(`could not start: ${error.message}`));
    child.on("close", (status, killer) => {
      clearTimeout(timer);
      if (status === 0) return resolve(output.stdout);
      const lastLines = (output.stderr.trim() || output.stdout.trim()).split("\n").slice(-SHOWN_LINES);
      fail(`failed (${killer ?? `status ${status}`}):\n${lastLines.join("\n")}`);
    });
  });
}

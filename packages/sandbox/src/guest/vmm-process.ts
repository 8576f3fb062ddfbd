import { type ChildProcess, spawn } from "node:child_process";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type ErrorCode, FwError, KIB, withDeadline } from "@fireworks/core";
import { birthOf, signalIfAlive } from "@fireworks/native";
import type { NetNamespace } from "@fireworks/network";

const KEPT_OUTPUT_CHARS = 8 * KIB;
const QUOTED_CHARS = 1500;
const EXIT_MS = 30_000;
/** How nsenter and setpriv end when they cannot run their program. */
const NOT_EXECUTABLE = 126;
const NOT_FOUND = 127;
/** How long a broken connection waits for the VMM's end to explain it. */
const EXPLANATION_MS = 1000;

export interface VmmCommand {
  program: string;
  args: string[];
  /** The child's descriptors from 3 on. */
  descriptors?: (number | "pipe" | "ignore")[];
  /** Gives it as standard input a socket that stays open and silent for as long as the platform lives. */
  isTethered?: boolean;
  cwd: string;
  /** Of the platform's own environment it gets only PATH. */
  env?: Record<string, string>;
  /** What ends it at once, if that is not SIGKILL. */
  killSignal?: NodeJS.Signals;
  /** Takes its stdout, which is then no part of its output. */
  onStdout?: ((chunk: Buffer) => void) | undefined;
}

/** A running VMM: its life, and the tail of its output, which includes the guest's console. */
export class VmmProcess implements AsyncDisposable {
  readonly child: ChildProcess;
  readonly ended: Promise<FwError>;
  readonly #killSignal: NodeJS.Signals;
  #output = "";
  /** The start of its stderr, where a VMM says what it refuses. What follows is hints, or a stack trace. */
  #complaint = "";
  #onOutput = (): void => {};

  /** `pidFile` is for `killRecorded`, and ends in `.pid`. */
  constructor(name: string, namespace: Pick<NetNamespace, "command">, pidFile: string, command: VmmCommand) {
    const { program, args, descriptors = [], cwd, env, onStdout, killSignal = "SIGKILL" } = command;
    this.#killSignal = killSignal;
    // Its own process group keeps a terminal's Ctrl-C from killing it before the platform has drained.
    this.child = spawn(...namespace.command(program, args), {
      cwd,
      env: { ...env, PATH: process.env.PATH },
      detached: true,
      stdio: [command.isTethered ? "pipe" : "ignore", "pipe", "pipe", ...descriptors],
    });
    this.child.stdout?.on("data", onStdout ?? ((chunk: Buffer) => this.#keepOutput(chunk)));
    this.child.stderr?.on("data", (chunk: Buffer) => {
      this.#keepOutput(chunk);
      this.#complaint = (this.#complaint + chunk.toString()).slice(0, QUOTED_CHARS);
    });
    this.ended = new Promise((resolve) => {
      this.child.on("error", (cause) => {
        resolve(new FwError("VMM_START_FAILED", `${basename(program)} could not start: ${cause.message}`, { cause }));
      });
      this.child.once("close", (status, signal) => {
        const neverRan = status === NOT_FOUND || status === NOT_EXECUTABLE;
        const code = neverRan ? "VMM_START_FAILED" : "VMM_EXITED";
        const how = signal ?? `status ${status}`;
        resolve(this.#withOutput(code, `${name} ended (${how}).`));
      });
    });
    try {
      if (this.child.pid) writeFileSync(pidFile, `${this.pid} ${birthOf(this.pid)}`);
    } catch (error) {
      // As on a full disk. The caller gets nothing that it could dispose of.
      this.kill();
      throw error;
    }
  }

  get pid(): number {
    return this.child.pid ?? 0;
  }

  /** Waits for `work`, but no longer than the VMM lives or `ms`. A lost connection is explained by the VMM's end. */
  async whileAlive<T>(work: Promise<T>, ms: number, what: string): Promise<T> {
    const death = this.ended.then((reason) => Promise.reject(reason));
    const explained = work.catch((error) => {
      if (error instanceof FwError) throw error;
      return withDeadline(death, EXPLANATION_MS, () => error);
    });
    const overrun = (): FwError => this.#withOutput("DEADLINE_PASSED", `Waited ${ms / 1000} s for ${what}.`);
    return withDeadline(Promise.race([explained, death]), ms, overrun);
  }

  /** Resolves once the VMM or its guest has printed `text`. Only one caller can wait at a time. */
  printed(text: string): Promise<void> {
    return new Promise((resolve) => {
      this.#onOutput = () => {
        if (this.#output.includes(text)) resolve();
      };
      this.#onOutput();
    });
  }

  kill(): void {
    this.child.kill(this.#killSignal);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.kill();
    await withDeadline(this.ended, EXIT_MS, "a killed VMM to end");
  }

  #keepOutput(chunk: Buffer): void {
    this.#output = (this.#output + chunk.toString("latin1")).slice(-KEPT_OUTPUT_CHARS);
    this.#onOutput();
  }

  /** The message quotes the VMM or, if that said nothing, the console's last line. The log gets all, as the cause. */
  #withOutput(code: ErrorCode, message: string): FwError {
    const quote = this.#complaint.trim() || this.#output.trim().split(/\r?\n/).at(-1);
    return new FwError(code, quote ? `${message} It said: ${quote}` : message, {
      cause: new Error(this.#output),
    });
  }
}

/** Kills the processes that a crashed platform left behind in this folder, if they still run. */
export function killRecorded(folder: string): void {
  for (const name of globSync("*.pid", { cwd: folder })) {
    const [pid, birth = ""] = readFileSync(join(folder, name), "utf8").split(" ");
    signalIfAlive({ pid: Number(pid), birth }, "SIGKILL");
  }
}

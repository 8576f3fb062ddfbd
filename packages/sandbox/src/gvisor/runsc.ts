/** runsc's command lines and processes. Each runs in the sandbox's own folder, which is its bundle and holds runsc's state. */
import { readFile } from "node:fs/promises";
import type { Writable } from "node:stream";
import { FwError, type GVisorAssets } from "@fireworks/core";
import { dyingWithParent, processTree } from "@fireworks/native";
import type { VmmCommand, VmmProcess } from "../guest/vmm-process.ts";

/** Each sandbox has a state folder of its own, so all can have one name. */
const CONTAINER = "guest";
/** In the bundle. It holds a checkpoint under runsc's own names for its files. */
export const IMAGE_FOLDER = "image";
/** The launcher prints this when runsc has succeeded. */
export const STARTED = "launcher: started";

export const RUNSC_FLAGS = [
  // A relative path keeps the control socket's address short, however deep FW_HOME is.
  "--root=.",
  "--platform=systrap",
  // The launcher is in the control groups already, and all that it starts stays there.
  "--ignore-cgroups",
  // init makes the one overlay that a guest needs.
  "--overlay2=none",
  // gVisor's kernel then runs as nobody, and can open no file of the host's. It must ask the gofer.
  "--directfs=false",
  // Nothing changes a function's folder while it is mounted, so the kernel may cache it.
  "--file-access-mounts=exclusive",
  // A connection that the function holds is cut by a checkpoint, where it would otherwise fail it.
  "--net-disconnect-ok",
];

/** runsc waits at this file until `openGate` is called. */
const GATED = ["--detach", "--pid-file=gate"];
export const BOOT = [...RUNSC_FLAGS, "run", ...GATED, CONTAINER];
export const RESTORE = [...RUNSC_FLAGS, "restore", ...GATED, `--image-path=${IMAGE_FOLDER}`, CONTAINER];
/**
 * The sandbox is left running, and the driver ends it afterwards. If it ended by itself it would take its PID
 * namespace along, and with it the runsc that is still writing.
 */
export const CHECKPOINT = [
  ...RUNSC_FLAGS,
  "checkpoint",
  "--compression=none",
  "--exclude-committed-zero-pages",
  "--leave-running",
  `--image-path=${IMAGE_FOLDER}`,
  CONTAINER,
];

export interface Confinement {
  /** What the guest is told that it has. */
  memoryMb: number;
  /** How many of the host's cores it may run on, or 0 for all. */
  cores: number;
  /** The folders of its control group. */
  groups: string[];
}

/** packages/native/src/launcher.c says what the launcher does. */
export function launcherCommand(
  { helpers, runsc }: GVisorAssets,
  { memoryMb, cores, groups }: Confinement,
  runscArguments: string[],
  bundle: string,
): VmmCommand {
  const words = [String(memoryMb), String(cores), ...groups, "--", runsc, ...runscArguments];
  const [program, args] = dyingWithParent(helpers.launcher, words);
  return { program, args, cwd: bundle, killSignal: "SIGTERM", descriptors: ["pipe"] };
}

/** Gives a launcher's sandbox the function's files, and lets it boot or restore. */
export function openGate({ child }: VmmProcess, codeFolder: string): void {
  const orders = child.stdio[3] as Writable | undefined;
  // The write fails only if the launcher has ended, which is reported as that.
  orders?.on("error", () => {}).end(codeFolder);
}

export async function findKernel(launcherPid: number): Promise<number> {
  for (const pid of await processTree(launcherPid)) {
    // One of runsc's short-lived helpers may have ended since it was listed.
    const command = await readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "");
    if (command.startsWith("runsc-sandbox\0")) return pid;
  }
  throw new FwError("VMM_EXITED", "gVisor's kernel ended as it started.");
}

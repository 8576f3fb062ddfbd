/** runsc's command lines. Each runs in the sandbox's own folder, which is its bundle and holds runsc's state. */
import type { GVisorAssets } from "@fireworks/core";
import { dyingWithParent } from "@fireworks/native";
import type { VmmCommand } from "../guest/vmm-process.ts";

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

export const BOOT = [...RUNSC_FLAGS, "run", "--detach", CONTAINER];
export const RESTORE = [...RUNSC_FLAGS, "restore", "--detach", `--image-path=${IMAGE_FOLDER}`, CONTAINER];
/**
 * The sandbox is left running, and the driver ends it afterwards. If it ended by itself it would take its PID
 * namespace along, and with it the runsc that is still writing.
 */
export const CHECKPOINT = [
  ...RUNSC_FLAGS,
  "checkpoint",
  "--compression=none",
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
  return { program, args, cwd: bundle, killSignal: "SIGTERM" };
}

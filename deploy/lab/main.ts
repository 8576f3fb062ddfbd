/** `main.ts [--if-needed] [COMMAND...]` runs the command, or a shell, where Firecracker works. */
import { spawnSync } from "node:child_process";
import { FwError, parseSettings } from "@fireworks/core";
import { findFirecracker } from "../host/find-firecracker.ts";
import { PINNED_VERSION } from "../host/firecracker-release.ts";
import { setUpHost } from "../host/set-up.ts";
import { runInLab } from "./lab.ts";

const say = (line: string): void => console.error(line);

async function main(words: string[]): Promise<number> {
  const mayRunHere = words[0] === "--if-needed";
  const [program = "bash", ...args] = mayRunHere ? words.slice(1) : words;
  const settings = parseSettings(process.env);
  const firecracker = await findFirecracker(settings);
  if (!firecracker) {
    throw new FwError("HOST_UNSUPPORTED", "There is no Firecracker binary to run.", {
      remedy: `Put Firecracker ${PINNED_VERSION} or later and its jailer on PATH, or point FW_FIRECRACKER at it.`,
    });
  }
  const assets = mayRunHere ? await setUpHost({ ...settings, vmm: "qemu" }, say) : undefined;
  if (assets?.sandbox.accel === "kvm") {
    const env = { ...process.env, FW_FIRECRACKER: firecracker.binary };
    return spawnSync(program, args, { env, stdio: "inherit" }).status ?? 1;
  }
  return runInLab(settings, say, firecracker, [program, ...args]);
}

try {
  process.exitCode = await main(process.argv.slice(2));
} catch (thrown) {
  const { message, remedy } = FwError.from(thrown);
  say(`error: ${message}\n${remedy}`);
  process.exitCode = 1;
}

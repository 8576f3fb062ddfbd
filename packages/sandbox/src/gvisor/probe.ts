import { tmpdir } from "node:os";
import { join } from "node:path";
import { FwError, type GVisorAssets } from "@fireworks/core";
import { IN_USER_NAMESPACE, isRootless, run, temporaryFolder } from "@fireworks/native";
import { VmmProcess } from "../guest/vmm-process.ts";
import { writeBundle } from "./bundle.ts";
import { BOOT, launcherCommand, openGate } from "./runsc.ts";

const PROBE_MS = 60_000;
const SIZE = { memoryMb: 192, cpus: 1, diskMb: 0 };
const GREETING = "the-guest-ran";
/** Says the greeting, and then waits to be ended, as init would. */
const GUEST_PROGRAM = ["/usr/bin/sh", "-c", 'echo "$0" && sleep 600', GREETING];

/** Set-up runs before the platform has a network or, without root, a user namespace. */
const NEW_NAMESPACE = {
  command(program: string, args: string[]): [string, string[]] {
    const unshared = ["--net", "--", program, ...args];
    if (!isRootless) return ["unshare", unshared];
    const [unshare, ...asUser] = IN_USER_NAMESPACE;
    return [unshare, [...asUser, "unshare", ...unshared]];
  },
};

export async function gVisorVersion(runsc: string): Promise<string> {
  const [firstLine = ""] = (await run(runsc, ["--version"])).split("\n");
  if (firstLine.startsWith("runsc version")) return firstLine;
  throw new FwError("HOST_UNSUPPORTED", `${runsc} does not answer --version as runsc does.`, {
    remedy: "Point FW_RUNSC at gVisor's runsc, or unset it.",
  });
}

/** Boots a guest as the driver would, in a network namespace of its own. Throws gVisor's own words if that fails. */
export async function probeGVisor(assets: GVisorAssets): Promise<void> {
  await gVisorVersion(assets.runsc);
  await using stack = new AsyncDisposableStack();
  const folder = await temporaryFolder(stack, tmpdir(), "fw-probe-");
  await writeBundle(folder, assets, { size: SIZE, program: GUEST_PROGRAM });
  const command = launcherCommand(assets, { memoryMb: SIZE.memoryMb, cores: 0, groups: [] }, BOOT, folder);
  const vmm = stack.use(new VmmProcess("gVisor", NEW_NAMESPACE, join(folder, "vmm.pid"), command));
  openGate(vmm, assets.agents);
  await vmm.whileAlive(vmm.printed(GREETING), PROBE_MS, "a test guest");
}

import { closeSync, openSync } from "node:fs";
import { FwError, type Settings } from "@fireworks/core";
import { IN_USER_NAMESPACE, isRootless, run } from "@fireworks/native";
import { COMPILER_PACKAGES, MICROVM_PACKAGES } from "./system-packages.ts";

const OTHERWISE = "Or run it with sudo. `fw dev` and FW_VMM=process need neither, and isolate nothing.";

/** The system packages that these settings need. */
export function packagesFor({ vmm, egress }: Settings): Record<string, string> {
  if (vmm === "process") return COMPILER_PACKAGES;
  return {
    ...COMPILER_PACKAGES,
    ...MICROVM_PACKAGES,
    ...(isRootless && egress === "public" && { slirp4netns: "slirp4netns" }),
  };
}

/** What keeps an ordinary user from running microVMs here. */
export async function rootlessObstacle(): Promise<FwError | undefined> {
  const obstacle = (message: string, remedy: string): FwError =>
    new FwError("HOST_UNSUPPORTED", `Without root, microVMs need ${message}.`, { remedy: `${remedy} ${OTHERWISE}` });
  try {
    closeSync(openSync("/dev/net/tun", "r+"));
  } catch (error) {
    return obstacle(
      `/dev/net/tun, which does not open (${(error as NodeJS.ErrnoException).code})`,
      "Run: sudo chmod 666 /dev/net/tun.",
    );
  }
  const [unshare, ...args] = IN_USER_NAMESPACE;
  const isOpen = await run(unshare, [...args, unshare, "--net", "true"]).then(Boolean, () => undefined);
  if (isOpen !== undefined) return undefined;
  const settings = "user.max_user_namespaces above 0 and, on Ubuntu, kernel.apparmor_restrict_unprivileged_userns=0";
  return obstacle("user namespaces, which are closed to this user", `Have sysctl set ${settings}.`);
}

import { closeSync, openSync } from "node:fs";
import { FwError, type Settings } from "@fireworks/core";
import { IN_USER_NAMESPACE, run } from "@fireworks/native";

const OTHERWISE = "Or run it with sudo. `fw dev` and FW_VMM=process need neither, and isolate nothing.";

const obstacle = (message: string, remedy: string): FwError =>
  new FwError("HOST_UNSUPPORTED", `Without root, ${message}.`, { remedy: `${remedy} ${OTHERWISE}` });

/** What keeps an ordinary user from running the guests that these settings ask for. */
export async function rootlessObstacle({ vmm }: Settings): Promise<FwError | undefined> {
  const [unshare, ...args] = IN_USER_NAMESPACE;
  try {
    await run(unshare, [...args, unshare, "--net", "true"]);
  } catch {
    const settings = "user.max_user_namespaces above 0 and, on Ubuntu, kernel.apparmor_restrict_unprivileged_userns=0";
    return obstacle("guests need user namespaces, which are closed to this user", `Have sysctl set ${settings}.`);
  }
  return vmm === "qemu" ? tunObstacle() : undefined;
}

/** A microVM's link is a tap. gVisor needs none. */
export function tunObstacle(): FwError | undefined {
  try {
    closeSync(openSync("/dev/net/tun", "r+"));
    return undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return obstacle(`microVMs need /dev/net/tun, which does not open (${code})`, "Run: sudo chmod 666 /dev/net/tun.");
  }
}

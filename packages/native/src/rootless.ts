import { readFileSync, realpathSync } from "node:fs";

const CAP_NET_ADMIN = 1n << 12n;

export const USER_ID = process.getuid?.() ?? 0;
export const GROUP_ID = process.getgid?.() ?? 0;
export const isRootless = USER_ID !== 0;

/** Runs a program as the same user, with the rights over new namespaces that root has over the host's. */
export const IN_USER_NAMESPACE = ["/usr/bin/unshare", "--user", "--map-current-user", "--keep-caps", "--"] as const;

/** Starts this command over in a user namespace, if it needs one to run guests. Call it before doing anything else. */
export function enterUserNamespace(): void {
  const [, effective = "0"] = /^CapEff:\s*(\w+)/m.exec(readFileSync("/proc/self/status", "utf8")) ?? [];
  const mayMakeNetworks = (BigInt(`0x${effective}`) & CAP_NET_ADMIN) !== 0n;
  if (!isRootless || mayMakeNetworks) return;
  process.execve?.(
    IN_USER_NAMESPACE[0],
    [...IN_USER_NAMESPACE, realpathSync(process.execPath), ...process.execArgv, "--", ...process.argv.slice(1)],
    process.env,
  );
}

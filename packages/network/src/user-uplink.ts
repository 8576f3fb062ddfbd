import { spawn } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import type { Readable } from "node:stream";
import { FwError, GUEST_NETWORK, UPLINK_RANGE, withDeadline } from "@fireworks/core";
import { dyingWithParent } from "@fireworks/native";
import type { NetNamespace } from "./net-namespace.ts";
import { TO_HOST } from "./rules.ts";

const READY_MS = 30_000;

/** Egress without root: slirp4netns turns the hub's packets into the user's own sockets, and the host is not changed. */
export async function openUserUplink(hub: NetNamespace): Promise<AsyncDisposable> {
  // To the host's firewall those sockets are a local program's, so the hub itself must refuse the host's addresses.
  const own = Object.values(networkInterfaces()).flatMap(
    (addresses) => addresses?.filter(({ family }) => family === "IPv4") ?? [],
  );
  await hub.nft(own.map(({ address }) => `insert rule ip hub forward ip daddr ${address} goto refuse`).join("\n"));

  await using stack = new AsyncDisposableStack();
  const network = [`--cidr=${UPLINK_RANGE}`, `--mtu=${GUEST_NETWORK.mtu}`, "--disable-host-loopback", "--disable-dns"];
  // The hub is passed as a descriptor. slirp4netns checks the path with access(2), which has no capabilities and so
  // may not look into another process.
  const target = ["--netns-type=path", "/proc/self/fd/4", TO_HOST];
  const args = ["--configure", ...network, "--enable-seccomp", "--ready-fd=3", ...target];
  const child = spawn(...dyingWithParent("slirp4netns", args), {
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "pipe", hub.descriptor],
  });
  const ended = once(child, "close");
  stack.defer(async () => {
    const wasRunning = child.kill("SIGKILL");
    if (wasRunning) await ended;
  });
  let output = "";
  child.stderr?.on("data", (chunk) => {
    output = (output + chunk).slice(-1000);
  });
  const failed = ended.then(() => Promise.reject(new FwError("COMMAND_FAILED", `slirp4netns ended: ${output.trim()}`)));
  await withDeadline(Promise.race([once(child.stdio[3] as Readable, "data"), failed]), READY_MS, "slirp4netns");
  return stack.move();
}

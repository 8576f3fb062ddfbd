import { createReadStream, existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { FwError, type Settings } from "@fireworks/core";
import { isRootless, run } from "@fireworks/native";
import { downloadedFirecracker, PINNED_VERSION } from "./firecracker-release.ts";
import { mountOf } from "./mounts.ts";
import { findProgram } from "./system-packages.ts";

const REMEDY = `Point FW_FIRECRACKER at Firecracker ${PINNED_VERSION} or later, with its jailer in the same folder.`;

export interface Firecracker {
  binary: string;
  jailer: string;
  version: string;
}

const unusable = (message: string): FwError => new FwError("HOST_UNSUPPORTED", message, { remedy: REMEDY });

/** Looks at FW_FIRECRACKER, else on PATH, else in the cache. Throws if what it finds cannot be used. */
export async function findFirecracker(settings: Settings): Promise<Firecracker | undefined> {
  const found = findProgram(settings.firecracker ?? "firecracker");
  if (settings.firecracker && !found) {
    throw unusable(`FW_FIRECRACKER names ${settings.firecracker}, which is no program.`);
  }
  const binary = found ?? downloadedFirecracker(settings);
  return existsSync(binary) ? inspectFirecracker(resolve(binary)) : undefined;
}

export async function inspectFirecracker(binary: string): Promise<Firecracker> {
  if (await isDynamicallyLinked(binary)) {
    throw unusable(`${binary} is linked dynamically, and a jail has no libraries. The official release is static.`);
  }
  const version = await versionOf(binary, "Firecracker");
  if (version.localeCompare(PINNED_VERSION, "en", { numeric: true }) < 0) {
    throw unusable(`${binary} is Firecracker ${version}, older than ${PINNED_VERSION}.`);
  }
  // A release names both after its version.
  const siblings = [basename(binary).replace("firecracker", "jailer"), "jailer"].map((name) =>
    join(dirname(binary), name),
  );
  const jailer = [...siblings, "jailer"].map(findProgram).find((path) => path && path !== binary);
  if (!jailer) throw unusable(`There is no jailer beside ${binary}, or on PATH.`);
  const jailerVersion = await versionOf(jailer, "Jailer");
  if (jailerVersion !== version) {
    throw unusable(`${jailer} is version ${jailerVersion}, and Firecracker is ${version}.`);
  }
  return { binary, jailer: resolve(jailer), version };
}

/** The jailer puts a copy of the binary and device files under FW_HOME. */
export function jailObstacle({ home }: Settings): FwError | undefined {
  if (isRootless) {
    return new FwError("HOST_UNSUPPORTED", "Firecracker's jailer needs root.", { remedy: "Run it with sudo." });
  }
  const { point, options } = mountOf(home);
  const option = ["nodev", "noexec"].find((name) => options.includes(name));
  if (!option) return undefined;
  return new FwError("HOST_UNSUPPORTED", `Firecracker's jails cannot be in ${home}: ${point} is mounted ${option}.`, {
    remedy: "Set FW_HOME to a folder on another filesystem, such as /var/lib/fw.",
  });
}

/** Such a program names its loader just after its headers. */
async function isDynamicallyLinked(program: string): Promise<boolean> {
  const head = await buffer(createReadStream(program, { end: 2047 }));
  return /^.ELF.*\/ld-(?:linux|musl)/s.test(head.toString("latin1"));
}

async function versionOf(program: string, name: string): Promise<string> {
  // A program that fails is refused below, like one that gives the wrong answer.
  const output = await run(program, ["--version"], { timeoutMs: 30_000 }).catch(() => "");
  const [, version] = new RegExp(`^${name} v(\\d+\\.\\d+\\.\\d+)`).exec(output) ?? [];
  if (!version) throw unusable(`${program} does not answer --version as ${name} does.`);
  return version;
}

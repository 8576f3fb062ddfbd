import { createHash } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError, KIB, MIB, type Settings } from "@fireworks/core";
import { run } from "@fireworks/native";
import { make, productPath, type Recipe } from "./recipe.ts";
import type { Say } from "./toolchain.ts";

/** Also the oldest that is supported: 1.16.0 can lose a restored guest's devices, and older ones do not reseed it. */
export const PINNED_VERSION = "1.16.1";
const OFFICIAL_RELEASES = "https://github.com/firecracker-microvm/firecracker/releases/download";
const RELEASE = `v${PINNED_VERSION}-x86_64`;
const ARCHIVE = `firecracker-${RELEASE}.tgz`;
const CHECKSUM = { maxBytes: 4 * KIB, ms: 20_000 };
const DOWNLOAD = { maxBytes: 128 * MIB, ms: 600_000 };

/** Where the downloaded `firecracker` is, or would be. */
export function downloadedFirecracker(settings: Settings): string {
  return join(productPath(settings, recipe(settings)), `firecracker-${RELEASE}`);
}

/** Fetches the pinned release, with its jailer, unless that has been done. */
export async function downloadFirecracker(settings: Settings, say: Say): Promise<string> {
  await make(settings, say, recipe(settings));
  return downloadedFirecracker(settings);
}

function recipe({ firecrackerReleases = OFFICIAL_RELEASES }: Settings): Recipe {
  const url = `${firecrackerReleases.replace(/\/+$/, "")}/v${PINNED_VERSION}/${ARCHIVE}`;
  return {
    name: "firecracker",
    announcement: `Downloading Firecracker ${PINNED_VERSION} from ${url}`,
    sources: [],
    inputs: [RELEASE],
    async build(folder) {
      const checksumFile = await download(`${url}.sha256.txt`, CHECKSUM);
      const [published] = /^[0-9a-f]{64}\b/i.exec(String(checksumFile)) ?? [];
      if (!published) throw new FwError("SETUP_FAILED", `${url}.sha256.txt holds no SHA-256 checksum.`);
      const archive = await download(url, DOWNLOAD);
      const actual = createHash("sha256").update(archive).digest("hex");
      if (actual !== published.toLowerCase()) {
        throw new FwError("SETUP_FAILED", `${ARCHIVE} has checksum ${actual}, but ${published} is published.`);
      }
      await writeFile(join(folder, ARCHIVE), archive);
      const members = ["firecracker", "jailer"].map((name) => `release-${RELEASE}/${name}-${RELEASE}`);
      await run("tar", ["-xzf", ARCHIVE, "--strip-components=1", "--no-same-owner", ...members], { cwd: folder });
      await rm(join(folder, ARCHIVE));
    },
  };
}

async function download(url: string, { maxBytes, ms }: typeof DOWNLOAD): Promise<Buffer> {
  try {
    const reply = await fetch(url, { signal: AbortSignal.timeout(ms) });
    if (!reply.ok) throw new Error(`status ${reply.status}`);
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of reply.body ?? []) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Error(`it is larger than ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new FwError("SETUP_FAILED", `${url} could not be fetched: ${message}.`, { cause: error });
  }
}

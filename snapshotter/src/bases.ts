import { existsSync } from "node:fs";
import { chmod, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { type GuestSize, LIMITS, OPERATOR_NAMESPACE, type Runtime } from "@fireworks/core";
import { buildOnce, cacheKey, extendSparse, removeTree, temporaryFolder } from "@fireworks/native";
import { z } from "zod";
import { Guest } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import { checkSnapshot, sealSnapshot } from "./snapshot-folder.ts";
import type { Stages } from "./stages.ts";
import { workFolder } from "./template-folders.ts";

/** All that descends from a base shares its address layout and hash seeds, so a base is used for a week at most. */
const LIFE_MS = 7 * 24 * 3600 * 1000;

export interface BaseKind {
  namespace: string;
  runtime: Runtime;
  /** With Numba imported and its first compile paid. */
  numba: boolean;
  size: GuestSize;
}

/** Snapshots of a booted guest with its agent started, so that a deploy boots nothing. */
export class Bases {
  readonly #host: MicroVmHost;
  readonly #checked = new Set<string>();

  constructor(host: MicroVmHost) {
    this.#host = host;
  }

  /** Returns the base's folder, booting a guest to make it if need be. */
  async ensure(kind: BaseKind, stages: Stages, signal: AbortSignal): Promise<string> {
    const { settings, vmm, log } = this.#host;
    const label = `${kind.runtime}${kind.numba ? "+numba" : ""}`;
    const parent = join(kind.namespace === OPERATOR_NAMESPACE ? settings.cache : settings.home, "bases");
    const folder = join(parent, `${label}-${cacheKey(kind, vmm.fingerprint, Math.floor(Date.now() / LIFE_MS))}`);

    if (existsSync(folder) && !this.#checked.has(folder)) {
      const check = await checkSnapshot(folder, vmm.fingerprint, z.unknown());
      if ("fault" in check) {
        log.warn(`rebuilding the ${label} base snapshot: ${check.fault}`);
        await removeTree(folder);
      }
    }
    if (!existsSync(folder)) {
      await stages.run(`boot the ${label} base (once)`, () =>
        buildOnce(folder, (into) => this.#build(kind, into, signal)),
      );
      await removeExpired(parent);
    }
    this.#checked.add(folder);
    return folder;
  }

  async #build({ runtime, numba, size }: BaseKind, folder: string, signal: AbortSignal): Promise<void> {
    await using stack = new AsyncDisposableStack();
    const codeDrive = await emptyCodeDrive(stack, this.#host);
    const guest = stack.use(await Guest.launch(this.#host, { size, codeDrive, willSnapshot: true, allow: [], signal }));
    await guest.startAgent(this.#host, runtime);
    guest.agent.send({ type: "prepare", numba });
    await guest.expectOfPlatform("done", LIMITS.compileMs);
    await guest.snapshot(folder);
    await sealSnapshot(folder, this.#host.vmm.fingerprint, null);
  }
}

async function emptyCodeDrive(stack: AsyncDisposableStack, { settings }: MicroVmHost): Promise<string> {
  const drive = join(await temporaryFolder(stack, workFolder(settings)), "code.img");
  await extendSparse(drive, LIMITS.codeDriveBytes);
  await chmod(drive, 0o444);
  return drive;
}

/** Twice the life, so that nothing still being restored is removed. */
async function removeExpired(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const found = await stat(join(parent, name)).catch(() => undefined);
    if (found && Date.now() - found.mtimeMs > 2 * LIFE_MS) await removeTree(join(parent, name));
  }
}

import { existsSync } from "node:fs";
import { chmod, readdir } from "node:fs/promises";
import { join } from "node:path";
import { GIB, type GuestSize, LIMITS, MIB, OPERATOR_NAMESPACE, type Runtime } from "@fireworks/core";
import { buildOnce, cacheKey, extendSparse, removeTree, temporaryFolder } from "@fireworks/native";
import { z } from "zod";
import { Guest } from "./guest.ts";
import type { MicroVmHost } from "./host.ts";
import { checkSnapshot, requireRoom, sealSnapshot } from "./snapshot-folder.ts";
import type { Stages } from "./stages.ts";
import { workFolder } from "./template-folders.ts";

/** An expired base stays this long, for the builds that had begun with it. */
const GRACE_MS = 2 * 3_600_000;
/** Emulated, importing Numba and its first compile take minutes on a busy host. */
const PREPARE_MS = 900_000;

export interface BaseKind {
  namespace: string;
  /** With none, no agent is started. */
  runtime?: Runtime;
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

  /**
   * When the bases that are made now expire. All that descends from one shares its address layout and hash seeds, so
   * each period has its own.
   */
  get expiry(): number {
    const { regenerateMs } = this.#host.settings;
    return (Math.floor(Date.now() / regenerateMs) + 1) * regenerateMs;
  }

  /** Returns the base's folder, booting a guest to make it if need be. */
  async ensure(kind: BaseKind, stages: Stages, signal: AbortSignal): Promise<string> {
    const { settings, vmm, log } = this.#host;
    const label = `${kind.runtime ?? "os"}${kind.numba ? "+numba" : ""}`;
    const parent = join(kind.namespace === OPERATOR_NAMESPACE ? settings.cache : settings.home, "bases");
    const folder = join(parent, `${label}-${cacheKey(kind, vmm.fingerprint)}-until-${this.expiry}`);

    if (existsSync(folder) && !this.#checked.has(folder)) {
      const check = await checkSnapshot(this.#host.addon, folder, vmm.fingerprint, z.unknown());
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
    await requireRoom(workFolder(this.#host.settings), Math.min(size.memoryMb * MIB, 2 * GIB));
    await using stack = new AsyncDisposableStack();
    const codeDrive = await emptyCodeDrive(stack, this.#host);
    const guest = stack.use(await Guest.launch(this.#host, { size, codeDrive, willSnapshot: true, allow: [], signal }));
    if (runtime) {
      await guest.startAgent(this.#host, runtime);
      guest.agent.send({ type: "prepare", numba });
      await guest.expectOfPlatform("done", PREPARE_MS);
    }
    await (runtime ? guest.snapshot(folder) : guest.save(folder));
    await sealSnapshot(this.#host.addon, folder, this.#host.vmm.fingerprint, null);
  }
}

async function emptyCodeDrive(stack: AsyncDisposableStack, { settings }: MicroVmHost): Promise<string> {
  const drive = join(await temporaryFolder(stack, workFolder(settings)), "code.img");
  await extendSparse(drive, LIMITS.codeDriveBytes);
  await chmod(drive, 0o444);
  return drive;
}

async function removeExpired(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    if (Date.now() > Number(/-until-(\d+)/.exec(name)?.[1]) + GRACE_MS) await removeTree(join(parent, name));
  }
}

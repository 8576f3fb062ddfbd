import { existsSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { BuildStages } from "@fireworks/core";
import { GIB, type GuestSize, MIB, OPERATOR_NAMESPACE, workFolderIn } from "@fireworks/core";
import { buildOnce, cacheKey, removeTree, temporaryFolder } from "@fireworks/native";
import { type AgentKind, type Checkpoint, expectOfPlatform } from "@fireworks/sandbox";
import { z } from "zod";
import { parkAndCheckpoint } from "./agent-steps.ts";
import type { SnapshotHost } from "./host.ts";
import { checkSnapshot, requireRoom, sealSnapshot } from "./snapshot-folder.ts";

/** An expired base stays this long, for the builds that had begun with it. */
const GRACE_MS = 2 * 3_600_000;
/** Emulated, importing Numba and its first compile take minutes on a busy host. */
const PREPARE_MS = 900_000;

export interface BaseKind {
  /** What `tenantOf` gives. */
  tenant: string;
  /** With none, no agent is started. */
  runtime?: AgentKind;
  /** With Numba imported and its first compile paid, for a function that uses Numba itself. */
  numba: boolean;
  size: GuestSize;
}

/** Snapshots of a booted guest with its agent started, so that a deploy boots nothing. */
export class Bases {
  readonly #host: SnapshotHost;
  readonly #checked = new Set<string>();

  constructor(host: SnapshotHost) {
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

  /** Boots a guest to make the base, if need be. */
  async ensure(kind: BaseKind, stages: BuildStages, signal: AbortSignal): Promise<Checkpoint> {
    const { settings, guests, log } = this.#host;
    const label = `${kind.runtime ?? "os"}${kind.numba ? "+numba" : ""}`;
    const parent = join(kind.tenant === OPERATOR_NAMESPACE ? settings.cache : settings.home, "bases");
    const folder = join(parent, `${label}-${cacheKey(kind, guests.fingerprint)}-until-${this.expiry}`);

    if (existsSync(folder) && !this.#checked.has(folder)) {
      const check = await checkSnapshot(guests.addon, folder, guests.fingerprint, z.unknown());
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
    return { folder, hasAgent: kind.runtime !== undefined, hasFrozenTasks: false };
  }

  async #build({ runtime, numba, size }: BaseKind, folder: string, signal: AbortSignal): Promise<void> {
    const { settings, sandbox, guests } = this.#host;
    // The builder is given much memory, and has used little of it when it is saved.
    await requireRoom(settings.home, Math.min(size.memoryMb * MIB, runtime === "builder" ? 256 * MIB : 2 * GIB));
    await using stack = new AsyncDisposableStack();
    const code = await temporaryFolder(stack, workFolderIn(settings.home));
    await mkdir(join(code, "empty"));
    await sandbox.packCode(join(code, "empty"), code);
    const machine = stack.use(await sandbox.launch({ size, code, willCheckpoint: true, allow: [], signal }));
    if (runtime) {
      await machine.startAgent(runtime);
      machine.agent.send({ type: "prepare", numba });
      await expectOfPlatform(machine, "done", PREPARE_MS);
    }
    await (runtime ? parkAndCheckpoint(machine, folder) : machine.checkpoint(folder));
    await sealSnapshot(guests.addon, folder, guests.fingerprint, null);
  }
}

async function removeExpired(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    if (Date.now() > Number(/-until-(\d+)/.exec(name)?.[1]) + GRACE_MS) await removeTree(join(parent, name));
  }
}

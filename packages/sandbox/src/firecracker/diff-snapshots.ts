import { rename } from "node:fs/promises";
import { join } from "node:path";
import { FwError } from "@fireworks/core";
import { run } from "@fireworks/native";
import { SNAPSHOT_FILES } from "../machine.ts";
import type { ApiCall } from "./api.ts";
import { createSnapshot } from "./calls.ts";

const WHOLE_MEMORY = "whole-memory";
const COMPARE_MS = 600_000;

export interface PausedVm {
  jail: string;
  isRestored: boolean;
  send(call: ApiCall): Promise<void>;
  /** Its files are looked at only after this, when it can no longer change them. */
  end(): Promise<void>;
}

/**
 * A diff snapshot is much quicker to write than a full one, but Firecracker calls it a developer preview, so any release
 * may change or drop it. The first of each kind, after a boot and after a restore, is therefore compared with a full
 * snapshot of the same moment. Unless the two are the same, full ones are written from then on.
 */
export class DiffSnapshots {
  /** By whether the VM was restored. */
  readonly #isSound = new Map<boolean, boolean>();

  /** Leaves the VM's state and memory in its jail, and ends it. */
  async write({ jail, isRestored, send, end }: PausedVm): Promise<void> {
    const verdict = this.#isSound.get(isRestored);
    const hasDiff = verdict !== false && (await isAccepted(send(createSnapshot("Diff", SNAPSHOT_FILES.memory))));
    if (hasDiff && verdict) return end();

    await send(createSnapshot("Full", WHOLE_MEMORY));
    await end();
    const memory = join(jail, SNAPSHOT_FILES.memory);
    const whole = join(jail, WHOLE_MEMORY);
    const isSound = hasDiff && (await areSame(memory, whole));
    this.#isSound.set(isRestored, isSound);
    if (!isSound) await rename(whole, memory);
  }
}

async function isAccepted(request: Promise<void>): Promise<boolean> {
  try {
    await request;
    return true;
  } catch (error) {
    if (FwError.from(error).code !== "VMM_REFUSED") throw error;
    return false;
  }
}

/** cmp says no by failing. */
const areSame = (one: string, other: string): Promise<boolean> =>
  run("cmp", ["--silent", "--", one, other], { timeoutMs: COMPARE_MS }).then(
    () => true,
    () => false,
  );

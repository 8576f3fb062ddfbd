import { rmSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { FwError, MIB, regularly } from "@fireworks/core";
import { allocate } from "@fireworks/native";

const RESERVE_BYTES = 64 * MIB;
/** With less than this free, the disk counts as full. */
const LOW_BYTES = 16 * MIB;
const LOOK_MS = 250;

/**
 * Holds some of FW_HOME's disk back. When the disk fills, this gives that space to the work that has been accepted, for
 * its clones and its records. New work is then refused, until there is room for the reserve again.
 */
export class DiskReserve implements AsyncDisposable {
  readonly #home: string;
  readonly #file: string;
  readonly #watch: AsyncDisposable;
  #isHeld: boolean;

  private constructor(home: string) {
    this.#home = home;
    this.#file = join(home, "reserve");
    this.#isHeld = statSync(this.#file, { throwIfNoEntry: false })?.size === RESERVE_BYTES;
    // If a look fails, the next one tries again.
    this.#watch = regularly(
      LOOK_MS,
      () => this.#adjust(),
      () => {},
    );
  }

  /** The file stays when the platform stops, so that it can start on a disk that has filled meanwhile. */
  static async open(home: string): Promise<DiskReserve> {
    const reserve = new DiskReserve(home);
    await reserve.#adjust();
    return reserve;
  }

  readonly requireRoom = (): void => {
    if (this.#isHeld) return;
    const needed = (RESERVE_BYTES + 2 * LOW_BYTES) / MIB;
    throw new FwError("DISK_FULL", `The host's disk is full. New work waits until ${needed} MB are free.`);
  };

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#watch[Symbol.asyncDispose]();
  }

  async #adjust(): Promise<void> {
    const { bavail, bsize } = statfsSync(this.#home);
    const freeBytes = bavail * bsize;
    if (freeBytes < LOW_BYTES) {
      rmSync(this.#file, { force: true });
      this.#isHeld = false;
    } else if (!this.#isHeld && freeBytes >= RESERVE_BYTES + 2 * LOW_BYTES) {
      // A filesystem that cannot allocate ahead gets no reserve, and must still take work.
      await allocate(this.#file, RESERVE_BYTES).catch(() => {});
      this.#isHeld = true;
    }
  }
}

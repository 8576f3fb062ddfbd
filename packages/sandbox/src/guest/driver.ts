import type { FwError, GuestSize, VmmChoice } from "@fireworks/core";
import type { Berth } from "@fireworks/network";
import type { Enclosure } from "./enclosure.ts";

/** The files of a snapshot's folder. `scratch` is only for a guest with a scratch drive, and `pages` only for REAP. */
export const SNAPSHOT_FILES = { memory: "memory", state: "state", scratch: "scratch.img", pages: "pages" } as const;

export interface Launch {
  size: GuestSize;
  slot: Berth;
  /** A drive of `LIMITS.codeDriveBytes`. It may differ from the snapshot's, if the guest had not mounted that one. */
  codeDrive: string;
  /** In place of the image's own, for a boot. */
  rootDrive?: string;
  /** The snapshot folder to restore. With none, the VM boots. */
  from?: string | undefined;
  /** Whether `snapshot` will be called. A VM that will not shares its clean memory with others from the same folder. */
  willSnapshot: boolean;
  /**
   * Restores through userfaultfd, on a VMM that has it, with the snapshot's `pages` installed first. With `onFaults`
   * none are, and it is told the number of each page that faults, as a stream of little-endian u32s.
   */
  userfault?: { onFaults?(chunk: Buffer): void } | undefined;
}

/** Disposing kills it and releases all that it holds, except its slot. */
export interface Vm extends AsyncDisposable {
  readonly pid: number;
  /** Resolves, with the reason, when the VMM has ended. */
  readonly ended: Promise<FwError>;
  /**
   * Lets the guest run, and returns when it can be woken. The guest reads MMDS only when woken, so `metadata`, which
   * holds the time, is asked for last.
   */
  start(metadata: () => object): Promise<void>;
  /** Ends the VMM at once. The VM must still be disposed. */
  kill(): void;
  /** Stops the guest for good, and writes `SNAPSHOT_FILES` into the folder. */
  snapshot(folder: string): Promise<void>;
}

export interface Vmm extends AsyncDisposable {
  readonly choice: VmmChoice;
  /** All that must be the same for a snapshot to restore, by the names that a log line gives them. */
  readonly fingerprint: Record<string, string>;
  /** The memory that the VMM takes for each VM, beyond the guest's. */
  readonly overheadMb: number;
  readonly hasUserfault: boolean;
  /** Whether a fault on a snapshot's memory has the host read and map megabytes around it. */
  readonly faultsInHugePages: boolean;
  /** Makes a VM that has not run yet. */
  create(launch: Launch): Promise<Vm>;
}

/** The part of a `Vmm` that differs between Firecracker and QEMU. */
export interface Driver {
  readonly overheadMb: number;
  readonly version: string;
  /** Registers all that it acquires with the enclosure, which the VM then owns. */
  create(enclosure: Enclosure, launch: Launch): Promise<Vm>;
}

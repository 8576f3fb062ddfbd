/** The part of a guest that differs between Firecracker, QEMU and gVisor. "VMM" stands for any of the three. */
import type { FwError, GuestSize } from "@fireworks/core";
import type { Addon } from "@fireworks/native";
import type { LinkKind } from "@fireworks/network";
import type { Paging, Sandbox } from "../machine.ts";
import type { Enclosure } from "./enclosure.ts";
import type { Launch } from "./launch.ts";

/** A guest that a driver has made. It needs no disposing of its own, since its enclosure releases it. */
export interface Vm {
  readonly pid: number;
  /** Resolves, with the reason, when the VMM has ended. */
  readonly ended: Promise<FwError>;
  /**
   * Lets the guest run, and returns when it can be woken. The guest reads MMDS only when woken, so `metadata`, which
   * holds the time, is asked for last.
   */
  start(metadata: () => object): Promise<void>;
  /** Ends the VMM at once. */
  kill(): void;
  /** Stops the guest for good, and writes `SNAPSHOT_FILES` into the folder. */
  snapshot(folder: string): Promise<void>;
  /** For a guest whose memory the host limits, so that its own kernel cannot tell why a process was killed. */
  ranOutOfMemory?(): boolean;
}

/** A VMM that has started, and waits for a snapshot. Any snapshot of its size will do. */
export interface EmptyVm extends Pick<Vm, "ended"> {
  /** Keeps it from using the processor until it is needed. */
  rest(): Promise<void>;
  restore(launch: Launch): Promise<Vm>;
}

export interface DriverContext {
  addon: Addon;
  /** The installation's folder for what lasts only while it runs. */
  runFolder: string;
}

export interface Driver extends Pick<Sandbox, "overheadMb" | "packCode"> {
  readonly version: string;
  /** The files that guests are made of. A snapshot fits only the very ones that it was made on. */
  readonly imageFiles: string[];
  /** Whatever else shapes the machine that the driver builds. */
  readonly shape: unknown;
  readonly paging: Paging;
  readonly linkKind: LinkKind;
  /** Makes a guest that has run none of the user's code yet. It registers all that it acquires with the enclosure. */
  create(enclosure: Enclosure, launch: Launch): Promise<Vm>;
  /** The part of `create` that needs no snapshot, for a VMM where that part is slow enough to be done ahead. */
  prepare?(enclosure: Enclosure, size: GuestSize): Promise<EmptyVm>;
}

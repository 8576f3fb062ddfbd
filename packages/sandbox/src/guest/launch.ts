import type { GuestSize } from "@fireworks/core";
import type { NetworkAttachment } from "@fireworks/network";
import type { Checkpoint } from "../machine.ts";

export const INIT_LISTENING = "fw-init: listening";
export const BOOT_MS = 300_000;

/** What a driver needs to know of a machine's plan. */
export interface Launch {
  size: GuestSize;
  /** The guest's own network slot or, for a member of a job, its place in the job's network. */
  slot: NetworkAttachment;
  /** A folder that the driver's `packCode` has filled. */
  code: string;
  /** In place of the image's own, for a boot. */
  rootDrive?: string | undefined;
  /** The snapshot folder to restore. With none, the guest boots. */
  from?: string | undefined;
  willSnapshot: boolean;
  userfault?: Checkpoint["userfault"];
}

import { stat } from "node:fs/promises";
import { FwError, GIB, GUEST_USER_ID, LIMITS } from "@fireworks/core";
import { extendSparse, packDrive } from "@fireworks/native";

/** Packs the folder as a drive of the size that bases reserve. Returns how much of it is used. */
export async function packCodeDrive(root: string, drive: string): Promise<number> {
  await packDrive(root, drive, GUEST_USER_ID);
  const { size } = await stat(drive);
  if (size > LIMITS.codeDriveBytes) {
    throw new FwError(
      "TOO_LARGE",
      `With its dependencies the function takes more than ${LIMITS.codeDriveBytes / GIB} GB.`,
    );
  }
  await extendSparse(drive, LIMITS.codeDriveBytes);
  return size;
}

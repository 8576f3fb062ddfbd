/** The two forms in which machines get a function's files: a drive for a microVM, and a folder for the others. */
import { rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { FwError, GIB, GUEST_USER_ID, LIMITS } from "@fireworks/core";
import { allocatedBytes, extendSparse, packDrive } from "@fireworks/native";

export const CODE_DRIVE = "code.img";
/** A machine reads it by name for as long as it runs, while it keeps a drive open. */
export const CODE_FOLDER = "code";

/** The drive is padded to the size that bases reserve. */
export async function packCodeDrive(root: string, folder: string): Promise<Record<string, number>> {
  const drive = join(folder, CODE_DRIVE);
  await packDrive(root, drive, GUEST_USER_ID);
  const { size } = await stat(drive);
  checkSize(size);
  await extendSparse(drive, LIMITS.codeDriveBytes);
  return { [CODE_DRIVE]: size };
}

export async function packCodeFolder(root: string, folder: string): Promise<Record<string, number>> {
  checkSize(await allocatedBytes(root));
  await rename(root, join(folder, CODE_FOLDER));
  return {};
}

function checkSize(bytes: number): void {
  if (bytes <= LIMITS.codeDriveBytes) return;
  const limit = `${LIMITS.codeDriveBytes / GIB} GB`;
  throw new FwError("TOO_LARGE", `With its dependencies the function takes more than ${limit}.`);
}

/** The two forms in which machines get a function's files: a drive for a microVM, and a folder for the others. */
import { rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { FwError, GIB, GUEST_USER_ID, LIMITS } from "@fireworks/core";
import { allocatedBytes, extendSparse, packDrive } from "@fireworks/native";

export const CODE_DRIVE = "code.img";
/** A machine opens this folder's files by name, so it must stay while the machine runs. A drive is opened only once. */
export const CODE_FOLDER = "code";

/** A restored guest remembers the size of its base's code drive, so every code drive is padded to that one size. */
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

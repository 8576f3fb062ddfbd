/** The places in FW_HOME that more than one package uses. */
import { join } from "node:path";

/** Holds what a build or a snapshot has not finished. It is emptied when an invoker starts. */
export const workFolderIn = (home: string): string => join(home, "work");

export const logFileIn = (home: string): string => join(home, "daemon.log");

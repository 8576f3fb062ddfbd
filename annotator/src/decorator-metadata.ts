/** Only TypeScript's own compiler writes decorators' metadata. Without that, Nest and TypeORM inject `undefined`. */
import { type BundleEntry, FwError } from "@fireworks/core";
import { builtCounterparts, readProjectConfig } from "../node/project-config.ts";
import { needsTranspiling } from "../node/resolve.ts";
import { FunctionFolder } from "./function-folder.ts";

const asScript = (file: string): string => file.replace(/\.([cm]?)tsx?$/, ".$1js");

function needsMetadata(folder: FunctionFolder, work: string, file: string): boolean {
  return needsTranspiling(file) && Boolean(readProjectConfig(folder, work).compilerOptions.emitDecoratorMetadata);
}

/** What tsc has made of a file that needs the metadata, if that is there. Any other file is returned as it is. */
export function withMetadata(folder: FunctionFolder, work: string, file: string): string {
  if (!needsMetadata(folder, work, file)) return file;
  return folder.locateFirst(builtCounterparts(readProjectConfig(folder, work), asScript(file))) ?? file;
}

export function lacksMetadata(root: string, { file, workFolder = "." }: BundleEntry): boolean {
  return needsMetadata(new FunctionFolder(root), workFolder, file);
}

/** The entry, after tsc has been run for it. */
export function compiledEntry(root: string, entry: BundleEntry): BundleEntry {
  const folder = new FunctionFolder(root);
  const built = withMetadata(folder, entry.workFolder ?? ".", entry.file);
  // With no outDir, tsc writes beside the source.
  const file = folder.locate(asScript(built));
  if (file) return { ...entry, file };
  throw new FwError(
    "BUILD_FAILED",
    `tsconfig.json asks for decorators' metadata, but tsc wrote nothing for ${built}.`,
    {
      remedy: "Have tsconfig.json include that file, or deploy with --build COMMAND.",
    },
  );
}

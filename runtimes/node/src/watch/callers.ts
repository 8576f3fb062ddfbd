/** Tells whose code is running: the function's own, a package's, or the platform's, which is Node's and the agent's. */
import { fileURLToPath } from "node:url";
import { getCallSites } from "node:util";

/** Deep enough to reach the function's own line from inside a package. */
export const DEEP = 50;

export interface Frame {
  file: string;
  line: number;
  /** Absent for the function's own code. */
  packageName: string | undefined;
}

export function packageOf(file: string): string | undefined {
  return /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1];
}

/** The stack without the platform's frames, innermost first. */
export function callers(depth: number): Frame[] {
  const frames: Frame[] = [];
  for (const { scriptName, lineNumber } of getCallSites(depth)) {
    if (!scriptName || scriptName === __filename || scriptName.startsWith("node:")) continue;
    const file = scriptName.startsWith("file:") ? fileURLToPath(scriptName) : scriptName;
    frames.push({ file, line: lineNumber, packageName: packageOf(file) });
  }
  return frames;
}

/** Whether the package's code runs because it is being imported, and not because somebody has called it. */
export function isWhileImporting(packageName: string): boolean {
  const files = getCallSites(DEEP).map(({ scriptName }) => scriptName);
  const first = files.findIndex((file) => packageOf(file) === packageName);
  const caller = files.slice(first).find((file) => file && packageOf(file) !== packageName);
  return caller?.startsWith("node:internal/modules/") ?? true;
}

/** The `file:line` of the function's own code in these frames, or else of the innermost package. */
export function placeOf(frames: Frame[], root: string): string | undefined {
  const inside = frames.filter(({ file }) => file.startsWith(`${root}/`));
  const frame = inside.find(({ packageName }) => !packageName) ?? inside[0];
  return frame && `${frame.file.slice(root.length + 1)}:${frame.line}`;
}

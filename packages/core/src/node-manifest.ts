/**
 * What the annotator leaves for the Node agent. Each of the user's files is annotated alone, and the agent serves it
 * to Node's own loader under its original path, so modules behave as they do without the platform.
 * The agent imports only types from here; the constants' literal types keep its copies in step.
 */
import type { BundleEntry } from "./bundle.ts";

export const MANIFEST_PATH = ".fw/node/manifest.json";
/** The global through which annotated code reaches the agent. */
export const RECORDER = "__fw";
/** Every insertion stands between these, so that `Function.prototype.toString` can leave it out. */
export const OPENING = " /*fw{*/";
export const CLOSING = "/*}fw*/";

export type ModuleFormat = "commonjs" | "module";

export interface UserFunction {
  /** As the JIT report shows it. */
  name: string;
  hasLoop: boolean;
  /** Where it is in the object or class that its site hands over. Absent when it is the value itself. */
  member?: { key: string; slot: "value" | "get" | "set"; onPrototype: boolean };
}

export interface AnnotatedFile {
  /** The annotated text, relative to the function's folder. */
  output: string;
  format: ModuleFormat;
  /** It was TypeScript or JSX, and carries a source map. */
  transpiled: boolean;
  /** By specifier. `file` is set for the user's own files. */
  imports: Record<string, { line: number; file?: string }>;
}

export interface Manifest extends Pick<BundleEntry, "workFolder" | "server"> {
  /** By real path, relative to the function's folder. */
  files: Record<string, AnnotatedFile>;
  /** `__fw(n, value)` hands over the functions of `sites[n]`. */
  sites: UserFunction[][];
  /** Functions that no site can hand over. */
  skipped: { name: string; reason: string }[];
  /** The entry is a program that starts a web server, so it runs as the main module. */
  isServer: boolean;
}

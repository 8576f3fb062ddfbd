import type { ModuleFormat } from "@fireworks/core";
import type { Loader, TransformFailure } from "esbuild";
import { sourceError } from "../src/source-error.ts";
import { extensionOf } from "./resolve.ts";

export interface Transpiled {
  code: string;
  /** A source map, as JSON. */
  map: string;
}

export interface TranspileOptions {
  compilerOptions: Record<string, unknown>;
  /** Absent, imports and exports stay as they are written. */
  format?: ModuleFormat | undefined;
  /** Restores the names of functions and classes that esbuild renames, at a cost each time one is made. */
  keepNames?: boolean;
}

/** Turns one TypeScript or JSX file into JavaScript. esbuild gets only text, so it reads no file. */
export async function transpile(file: string, source: string, options: TranspileOptions): Promise<Transpiled> {
  const { transform } = await import("esbuild");
  try {
    return await transform(source, {
      loader: extensionOf(file).replace(/^\.[cm]?/, "") as Loader,
      target: "node24",
      platform: "node",
      ...(options.format === "commonjs" && { format: "cjs" }),
      keepNames: options.keepNames ?? false,
      tsconfigRaw: JSON.stringify({ compilerOptions: options.compilerOptions }),
      sourcemap: "external",
      sourcesContent: false,
      // The map is read relative to the file, as a URL.
      sourcefile: encodeURIComponent(file.split("/").at(-1) as string),
      logLevel: "silent",
    });
  } catch (error) {
    const [first] = (error as Partial<TransformFailure>).errors ?? [];
    if (!first) throw error;
    const { line = 1, column = 0, lineText = "" } = first.location ?? {};
    // esbuild counts columns in bytes.
    const characters = Buffer.from(lineText).subarray(0, column).toString().length;
    throw sourceError({ file, line, column: characters, message: first.text }, source);
  }
}

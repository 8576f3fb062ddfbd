import { join } from "node:path";
import { run } from "./run.ts";

const COMPILE_MS = 20 * 60_000;

/** A guest's drives are read-only, so what is not compiled here would be compiled again at every import. */
export async function compilePython(pythonPrefix: string, folder: string, guestFolder: string): Promise<void> {
  // Packages ship files that are not valid Python, such as templates. Those fail at import, as they would anywhere.
  const program = `import compileall, py_compile, sys
compileall.compile_dir(sys.argv[1], quiet=2, force=True, workers=0, stripdir=sys.argv[1], prependdir=sys.argv[2],
    invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)`;
  await run(join(pythonPrefix, "bin/python3"), ["-I", "-c", program, folder, guestFolder], { timeoutMs: COMPILE_MS });
}

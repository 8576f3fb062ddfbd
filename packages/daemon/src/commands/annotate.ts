import { type AddCommand, currentSettings } from "@fireworks/cli/command.ts";
import { runtimeOfFile } from "@fireworks/cli/source/runtime.ts";
import { readUserFile } from "@fireworks/cli/source/user-files.ts";
import { FwError, HIGHEST_LIMITS } from "@fireworks/core";

export const annotateCommand: AddCommand = (program, output) =>
  program
    .command("annotate")
    .description("print a source file as the annotator rewrites it")
    .argument("<file>")
    .action(async (file) => {
      // Mistakes in the path come before Python is installed for it.
      readUserFile(file, HIGHEST_LIMITS.codeBytes);
      const runtime = runtimeOfFile(file);
      if (!runtime) {
        throw new FwError("BAD_SOURCE", `Cannot tell the language of ${file}.`, {
          remedy: "Name a .js, .mjs, .cjs, .ts or .py file.",
        });
      }
      const { ensurePython } = await import("@fireworks/deploy");
      const { showAnnotated } = await import("@fireworks/annotator");
      // JavaScript is annotated without Python, so it is not installed for that.
      const python = runtime === "python" ? await ensurePython(currentSettings(), output.say) : "";
      const source = await showAnnotated(file, { python });
      output.result({ file, runtime, source }, source.trimEnd());
    });

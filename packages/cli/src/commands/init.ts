import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Option } from "@commander-js/extra-typings";
import { FwError, Runtime } from "@fireworks/core";
import type { AddCommand } from "../command.ts";
import { shellWord } from "../format.ts";

const EXAMPLES = join(import.meta.dirname, "../../../../examples");
const STARTERS = { nodejs: ["hello.js", "index.js"], python: ["hello.py", "main.py"] } as const;

export const initCommand: AddCommand = (program, output) =>
  program
    .command("init")
    .description("start a project with one function")
    .argument("[folder]", "made if need be", ".")
    .addOption(new Option("--runtime <runtime>", "the language").choices(Runtime.options).default("nodejs" as const))
    .action(async (folder, { runtime }) => {
      const { PROJECT_FILE } = await import("../project/project-file.ts");
      const { defaultName } = await import("../source/default-name.ts");
      const [example, entry] = STARTERS[runtime];
      const name = defaultName(basename(resolve(folder)));
      const project = { functions: { [name]: { path: "src", warmup: [{ name: "Ada" }] } } };
      const files = {
        [PROJECT_FILE]: `${JSON.stringify(project, null, 2)}\n`,
        [join("src", entry)]: readFileSync(join(EXAMPLES, example), "utf8"),
      };
      const paths = Object.keys(files).map((file) => join(folder, file));
      const taken = paths.find((path) => existsSync(path));
      if (taken) throw new FwError("CONFLICT", `${taken} already exists.`, { remedy: "Name another folder." });
      try {
        mkdirSync(join(folder, "src"), { recursive: true });
        for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
      } catch (cause) {
        throw new FwError("BAD_REQUEST", `Cannot write in ${folder}: ${(cause as Error).message}`, { cause });
      }
      const next = [
        ...(folder === "." ? [] : [`cd ${shellWord(folder)}`]),
        "fw dev     # run it here, and reload on save",
        "fw deploy  # snapshot it",
      ];
      output.result(
        { name, files: paths },
        `Wrote ${paths.join(" and ")}. Next:\n${next.map((line) => `  ${line}`).join("\n")}`,
      );
    });

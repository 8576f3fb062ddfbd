import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ERRORS, Settings } from "@fireworks/core";
import { expect, test } from "vitest";
import { Output } from "../../cli/src/output.ts";
import { EXAMPLES } from "../src/examples.ts";
import { createProgram } from "../src/program.ts";

const CHECKOUT = join(import.meta.dirname, "../../..");
const read = (path) => readFileSync(join(CHECKOUT, path), "utf8");
const PAGES = ["README.md", ...globSync("docs/*.md", { cwd: CHECKOUT })];
const MANUAL = PAGES.map(read).join("\n");

const commandsOf = (parent, prefix = "") =>
  parent.commands.flatMap((command) => [
    [`${prefix}${command.name()}`, command],
    ...commandsOf(command, `${prefix}${command.name()} `),
  ]);
const COMMANDS = commandsOf(createProgram(new Output(false)));

test("every command has examples in its help, and each example is well formed", () => {
  const lacking = COMMANDS.filter(([path]) => !EXAMPLES.some((example) => `${example} `.startsWith(`${path} `)));
  expect(lacking.map(([path]) => path)).toEqual([]);
  for (const example of EXAMPLES.filter((one) => !one.includes("@"))) {
    const program = createProgram(new Output(false));
    let ran = false;
    for (const [, command] of commandsOf(program)) command.action(() => (ran = command.commands.length === 0));
    program.parse(
      [...example.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word),
      { from: "user" },
    );
    expect(ran, example).toBe(true);
  }
});

test("the manual has every command and flag, and no command that does not exist", () => {
  const inTable = [...read("docs/cli.md").matchAll(/^\| (`fw .*?) \|/gm)].flatMap(([, cell]) =>
    [...cell.matchAll(/`fw (\w+)/g)].map(([, name]) => name),
  );
  expect(inTable.sort()).toEqual(COMMANDS.flatMap(([path]) => (path.includes(" ") ? [] : path)).sort());
  const flags = COMMANDS.flatMap(([, { options }]) => options.map(({ long }) => long));
  expect([...new Set(flags)].filter((flag) => !new RegExp(`${flag}(?![\\w-])`).test(MANUAL))).toEqual([]);
});

test("the manual has every setting, and no other", () => {
  const settings = Object.keys(Settings.in.shape).filter((name) => name.startsWith("FW_"));
  const mentioned = new Set(MANUAL.match(/\bFW_[A-Z_]*[A-Z]\b/g));
  // A function reads the first, and a test the others.
  for (const name of ["FW_WARMUP", "FW_JIT_PROGRAMS", "FW_JIT_SEED"]) mentioned.delete(name);
  expect([...mentioned].sort()).toEqual(settings.sort());
});

test("docs/errors.md is the catalogue", () => {
  const rows = [...read("docs/errors.md").matchAll(/^\| `(\w+)` +\| (\d+) +\| (.*?) +\|$/gm)].map(
    ([, ...cells]) => cells,
  );
  expect(rows).toEqual(Object.entries(ERRORS).map(([code, { status, remedy }]) => [code, String(status), remedy]));
});

test("every source file and folder that the architecture page names is there", () => {
  const named = read("docs/architecture.md").matchAll(
    /`((?:packages|runtimes|snapshotter|annotator|deploy|test)\/[^`]+)`/g,
  );
  const paths = [...named].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(20);
  expect(paths.filter((path) => globSync(path, { cwd: CHECKOUT }).length === 0)).toEqual([]);
});

test("every link in the manual leads to a file, and to a heading if it names one", () => {
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(page, "..", file) : page;
      return globSync(target, { cwd: CHECKOUT }).length > 0 && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

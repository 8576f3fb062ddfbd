import { readPackages } from "@fireworks/core/node-workspace";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { inputsOf } from "../src/node/inputs.ts";
import { chooseManager } from "../src/node/managers.ts";

const projectWith = (files) =>
  folderWith(
    Object.fromEntries(
      Object.entries(files).map(([name, value]) => [
        name,
        typeof value === "string" ? value : `\uFEFF${JSON.stringify(value)}`,
      ]),
    ),
  );

function shownTo(files) {
  const source = projectWith(files);
  return inputsOf(source, readPackages(source), ["package-lock.json"], true).files;
}

test("a manager is shown the manifests, the lock and the local packages, and no other source or script", () => {
  const shown = shownTo({
    "package.json": {
      workspaces: ["apps/*"],
      scripts: { build: "tsc" },
      dependencies: { a: "file:lib/a", c: "user/repo" },
    },
    "package-lock.json": {},
    "index.js": "",
    "apps/web/package.json": { name: "web", bin: "cli.js" },
    "apps/web/cli.js": "",
    "apps/web/page.js": "",
    "lib/a/package.json": { dependencies: { b: "../b" } },
    "lib/b/index.js": "",
  });
  expect([...shown.keys()].sort()).toEqual([
    "apps/web/cli.js",
    "apps/web/package.json",
    "lib/a/package.json",
    "lib/b/index.js",
    "package-lock.json",
    "package.json",
  ]);
  expect(Object.keys(JSON.parse(shown.get("package.json").content))).toEqual(["workspaces", "dependencies"]);
});

test.for([
  { "package.json": { dependencies: { a: "file:../a" } } },
  { "package.json": { dependencies: { a: "link:../a" } } },
  { "package.json": { dependencies: { a: "lib/../../a" } } },
  { "package.json": { overrides: { a: { b: "/srv/b.tgz" } } } },
  { "package.json": { dependencies: { a: "./a" } }, "a/package.json": { dependencies: { b: "../../b" } } },
])("a package that was not uploaded is named: %j", (files) => {
  expect(() => shownTo(files)).toThrow("outside the function's folder");
});

test.for([
  [{}, "npm", undefined],
  [{ "package-lock.json": "", "yarn.lock": "" }, "npm", undefined],
  [
    { "package.json": { packageManager: "pnpm@9.1.0+sha512.ab" }, "package-lock.json": "", "pnpm-lock.yaml": "" },
    "pnpm",
    "pnpm@9.1.0",
  ],
  [{ "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, "pnpm", "pnpm@8"],
  [{ "package.json": { dependencies: { a: "workspace:*" } } }, "pnpm", "pnpm@10"],
  [{ "yarn.lock": "# yarn lockfile v1" }, "yarn", "yarn@1"],
  [{ "yarn.lock": "__metadata:\r\n  version: 8" }, "yarn", "@yarnpkg/cli-dist@4"],
  [{ "bun.lockb": "" }, "bun", "bun@1"],
])("%j is installed by %s", ([files, name, release]) => {
  const source = projectWith(files);
  expect(chooseManager(source, readPackages(source))).toMatchObject({ name, release });
});

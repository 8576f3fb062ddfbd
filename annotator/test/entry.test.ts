import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { findEntry } from "../src/entry.ts";
import { FunctionFolder } from "../src/function-folder.ts";

function find(runtime, names: string, { entryFile, handler, packageJson } = {}) {
  const files = Object.fromEntries(names.split(" ").map((name) => [name, ""]));
  const root = folderWith({ ...files, ...(packageJson && { "package.json": JSON.stringify(packageJson) }) });
  return findEntry(new FunctionFolder(root), runtime, entryFile, handler);
}

test.each([
  ["app.js index.js", {}, "index.js"],
  ["lib.js Server.MJS", {}, "Server.MJS"],
  ["build.js src/index.ts", {}, "src/index.ts"],
  ["index.js lib/start.js", { packageJson: { main: "./lib/start" } }, "lib/start.js"],
  ["a.js lib/index.js", { packageJson: { main: "lib" } }, "lib/index.js"],
  ["a.js src/index.ts", { packageJson: { main: "dist/index.js" } }, "src/index.ts"],
  ["app.js bin/www", { packageJson: { scripts: { start: "node ./bin/www" } } }, "bin/www"],
  ["index.js", { packageJson: { main: 7 } }, "index.js"],
  ["deep/resize.ts types.d.ts node_modules/x/index.js .eslintrc.js __MACOSX/a.js", {}, "deep/resize.ts"],
  ["index.js other.js", { entryFile: "other.js" }, "other.js"],
  ["index.js other.js", { handler: "other.js" }, "other.js"],
])("the Node entry of %s with %j is %s", (names, options, entry) => {
  expect(find("nodejs", names, options)).toEqual({ entry });
});

test.each([
  ["a.py __main__.py", "__main__.py"],
  ["a.py lambda_function.py", "lambda_function.py"],
  ["shop/__init__.py shop/orders.py", "shop/__init__.py"],
  ["Resize.PY notes.txt", "Resize.PY"],
])("the Python entry of %s is %s", (names, entry) => {
  expect(find("python", names)).toEqual({ entry });
});

test.each([
  ["nodejs", "index.js src/a.b.mjs", { handler: "src/a.b.run" }, "src/a.b.mjs", "run"],
  ["nodejs", "index.js", { handler: "index.api.get" }, "index.js", "api.get"],
  ["nodejs", "index.js", { handler: "api.get" }, "index.js", "api.get"],
  ["nodejs", "a.js b.js", { entryFile: "a.js", handler: "b.run" }, "a.js", "b.run"],
  ["nodejs", "a.js", { entryFile: "a.js", handler: "a.run" }, "a.js", "run"],
  ["python", "main.py shop/api.py", { handler: "shop.api.run" }, "shop/api.py", "run"],
  ["python", "main.py web.py", { handler: "web:app" }, "web.py", "app"],
])("%s: in %s, %j names %s and %s", (runtime, names, options, entry, handler) => {
  expect(find(runtime, names, options)).toEqual({ entry, handler });
});

test.each([
  ["nodejs", "a.js b.js", {}, /package\.json's "main".*index, main.*a\.js, b\.js/],
  ["python", "a.js", { handler: "x.run" }, /handler x\.run.*__main__\.py.*none/],
  ["nodejs", "a.js", { entryFile: "b.js" }, /b\.js is not in/],
])("%s: %s with %j has no entry", (runtime, names, options, message) => {
  expect(() => find(runtime, names, options)).toThrow(
    expect.objectContaining({ code: "NO_ENTRY", message: expect.stringMatching(message) }),
  );
});

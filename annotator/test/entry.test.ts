import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { findEntry } from "../src/entry.ts";
import { FunctionFolder } from "../src/function-folder.ts";

function find(runtime, names: string, { packageJson, texts, ...choices } = {}) {
  const files = Object.fromEntries(names.split(" ").map((name) => [name, ""]));
  const root = folderWith({ ...files, ...texts, ...(packageJson && { "package.json": JSON.stringify(packageJson) }) });
  const { file, ...rest } = findEntry(new FunctionFolder(root), { runtime, ...choices });
  return { entry: file, ...rest };
}

const MANAGE = { "manage.py": "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site1.settings')" };
const STARTED = {
  packageJson: { scripts: { start: "NODE_ENV=production node -r dotenv/config run.js --port $PORT" } },
};
const DECORATED = { "tsconfig.json": '{"compilerOptions": {"outDir": "dist", "emitDecoratorMetadata": true}}' };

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
  ["index.js run.js", STARTED, "run.js"],
  ["index.js run.js", { ...STARTED, isOfFormat1: true }, "index.js"],
  [
    "src/main.ts dist/main.js",
    { packageJson: { scripts: { start: "nest start", "start:prod": "node dist/main" } } },
    "dist/main.js",
  ],
  ["src/main.ts dist/main.js", { texts: DECORATED }, "dist/main.js"],
  ["app.js a.js", { packageJson: { scripts: { start: "nodemon app.js" } } }, "app.js"],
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
  ["app/__init__.py app/main.py app/models.py tests/__init__.py tests/main.py", {}, "app/main.py"],
  ["src/shop/__init__.py src/shop/__main__.py src/shop/api.py", {}, "src/shop/api.py"],
  ["shop/main.py tests/a.py", { "shop/__init__.py": "def create_app(): ..." }, "shop/__init__.py"],
  ["site1/__init__.py site1/wsgi.py site1/asgi.py polls/__init__.py", MANAGE, "site1/wsgi.py"],
  ["site1/wsgi.py site1/asgi.py", { ...MANAGE, "site1/settings.py": "ASGI_APPLICATION = 'x'" }, "site1/asgi.py"],
])("the entry of the Python project %s is found", (names, texts, entry) => {
  expect(find("python", names, { texts })).toEqual({ entry });
});

test("a framework's own server is started as its script says, from the function's package", () => {
  const texts = {
    "web/package.json": JSON.stringify({
      scripts: { start: "A='b c' next start -p $PORT" },
      dependencies: { next: "*" },
    }),
    "node_modules/next/package.json": JSON.stringify({ bin: { next: "./dist/bin/next" } }),
  };
  expect(find("nodejs", "web/src/index.ts node_modules/next/dist/bin/next", { texts, workFolder: "web" })).toEqual({
    entry: "node_modules/next/dist/bin/next",
    workFolder: "web",
    server: { arguments: ["start", "-p", "3000"], variables: { A: "b c" } },
  });
});

test("where several packages could be the app, all are listed, with the flag that picks one", () => {
  expect(() => find("python", "api/main.py worker/app.py")).toThrow(
    expect.objectContaining({
      message: expect.stringContaining("api/main.py, worker/app.py"),
      remedy: expect.stringContaining("--entry api/main.py"),
    }),
  );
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

import { join } from "node:path";
import { expect, test } from "vitest";
import { QUICKLY, stagesOf, usePlatform } from "./support/platform.ts";
import { edit, npx, runIn, uv } from "./support/project-tools.ts";

const platform = usePlatform();
const json = JSON.stringify;

/** Each is locked at ms 2.0.0, and then given a range that allows later ones. `widen` does that in the lock file. */
const MANAGERS = {
  npm: {
    lock: (root) => runIn(root, "npm", ["install", "--package-lock-only"]),
    file: "package-lock.json",
    widen: ['"ms": "2.0.0"', '"ms": "^2.0.0"'],
    sibling: "*",
  },
  pnpm: {
    lock: (root) => npx(root, "pnpm@12 pnpm install --lockfile-only"),
    file: "pnpm-lock.yaml",
    widen: ["specifier: 2.0.0", "specifier: ^2.0.0"],
    sibling: "workspace:*",
  },
  "yarn-1": {
    lock: (root) => npx(root, "yarn@1 yarn install"),
    file: "yarn.lock",
    widen: ["ms@2.0.0:", "ms@^2.0.0:"],
    sibling: "1.0.0",
  },
  "yarn-4": {
    lock: (root) => npx(root, "@yarnpkg/cli-dist@4 yarn install --mode=update-lockfile"),
    file: "yarn.lock",
    widen: [/(?<=ms: "|^"ms@)npm:2\.0\.0/gm, "npm:^2.0.0"],
    sibling: "workspace:^",
  },
  bun: {
    lock: (root) => npx(root, "bun@1 bun install --lockfile-only"),
    file: "bun.lock",
    widen: ['"ms": "2.0.0"', '"ms": "^2.0.0"'],
    sibling: "workspace:*",
  },
};

test.for(Object.keys(MANAGERS))("a package of a %s workspace is built with its siblings, as locked", async (name) => {
  const { lock, file, widen, sibling } = MANAGERS[name];
  await platform.write(name, {
    "package.json": json({ name: "root", private: true, workspaces: ["apps/*", "libs/*"] }),
    ...(name === "pnpm" && { "pnpm-workspace.yaml": "packages: [apps/*, libs/*]" }),
    "infra/state.txt": "stays on this machine",
    "apps/other/package.json": json({ name: "other", version: "1.0.0" }),
    "apps/other/index.js": "",
    "libs/text/package.json": json({
      name: "@shop/text",
      version: "1.0.0",
      exports: "./built.js",
      scripts: { build: "node build.js" },
      devDependencies: { "left-pad": "1.3.0" },
    }),
    "libs/text/build.js": `require("fs").writeFileSync("built.js", \`module.exports = "\${require("left-pad")("7", 3, "0")}"\`)`,
    "apps/api/package.json": json({
      name: "api",
      version: "1.0.0",
      dependencies: { "@shop/text": sibling, ms: "2.0.0" },
    }),
    "apps/api/index.js": `const { existsSync } = require("fs");
      exports.main = () => ({
        text: require("@shop/text"),
        ms: require("ms/package.json").version,
        strays: ["../other/index.js", "../../infra", "../../node_modules/left-pad", "../../libs/text/node_modules/left-pad"].filter(existsSync),
        runsInItsFolder: existsSync("index.js"),
      })`,
  });
  const root = join(platform.fw.folder, name);
  await lock(root);
  edit(join(root, file), ...widen);
  edit(join(root, "apps/api/package.json"), '"2.0.0"', '"^2.0.0"');
  const deploy = [`${name}/apps/api`, "--name", name, ...QUICKLY];

  const first = await platform.fw.deploy(...deploy);
  expect(await platform.fw.call(name)).toEqual({ text: "007", ms: "2.0.0", strays: [], runsInItsFolder: true });

  edit(join(root, "libs/text/build.js"), '"7"', '"8"');
  const second = await platform.fw.deploy(...deploy);
  expect(stagesOf(second)).not.toMatch(/install|fetch/);
  expect(second.bundle.layers[0]).toEqual({ ...first.bundle.layers[0], kind: "dependencies" });

  edit(join(root, "apps/api/package.json"), '"^2.0.0"', '"^2.1.0"');
  const { stderr } = await platform.fw.run(["deploy", ...deploy]);
  expect(stderr).toContain(`${file} does not agree with package.json`);
  expect(await platform.fw.call(name)).toMatchObject({ text: "008", ms: "2.0.0" });
});

const REPORT = `import importlib.metadata, importlib.util, six
def main(params):
    return {"six": six.__version__, "hasDev": bool(importlib.util.find_spec("iniconfig")), "name": __name__, "own": importlib.metadata.version("shop")}
`;

test("a uv project with a src layout runs as locked, without its dev group", async () => {
  await uv(platform.fw.folder, "init --package --vcs=none shop");
  const root = join(platform.fw.folder, "shop");
  await uv(root, "add --no-sync six==1.16.0");
  await uv(root, "add --no-sync --dev iniconfig");
  edit(join(root, "pyproject.toml"), "==1.16.0", ">=1.16.0");
  await uv(root, "lock");
  await platform.deploy(
    "shop",
    { "src/shop/__init__.py": "", "src/shop/main.py": `from shop import main\n${REPORT}` },
    ...QUICKLY,
  );
  expect(await platform.fw.call("shop")).toEqual({ six: "1.16.0", hasDev: false, name: "shop.main", own: "0.1.0" });
  expect(stagesOf(await platform.deploy("shop", { "src/shop/main.py": REPORT }, ...QUICKLY))).not.toMatch(
    /install|tools/,
  );

  edit(join(root, "pyproject.toml"), ">=1.16.0", ">=1.17.0");
  expect(await platform.refused("shop", {})).toContain("uv.lock does not agree with pyproject.toml");
  edit(join(root, "pyproject.toml"), ">=3.13", "<3.12");
  expect(await platform.refused("shop", {})).toContain("asks for another Python, but this platform has only 3.13");
});

test("a Poetry project runs as locked", async () => {
  await uv(platform.fw.folder, "tool run poetry new --name=shop poem");
  const root = join(platform.fw.folder, "poem");
  await uv(root, "tool run poetry add --lock six==1.16.0");
  await uv(root, "tool run poetry add --lock --group=dev iniconfig");
  edit(join(root, "pyproject.toml"), "==1.16.0", ">=1.16.0");
  await uv(root, "tool run poetry lock");
  await platform.deploy("poem", { "src/shop/main.py": REPORT }, ...QUICKLY);
  expect(await platform.fw.call("poem")).toEqual({ six: "1.16.0", hasDev: false, name: "shop.main", own: "0.1.0" });

  edit(join(root, "pyproject.toml"), ">=1.16.0", ">=1.17.0");
  expect(await platform.refused("poem", {})).toContain("poetry.lock does not agree with pyproject.toml");
});

test("a Pipenv project runs as locked, and is told that its Python is not here", async () => {
  await platform.write("piped", {
    Pipfile: '[packages]\nsix = "==1.16.0"\n[dev-packages]\niniconfig = "*"\n',
    ".python-version": "3.11.4\r\n",
    "main.py": REPORT.replace('importlib.metadata.version("shop")', "None"),
  });
  const root = join(platform.fw.folder, "piped");
  await uv(root, "tool run pipenv lock");
  const { warnings } = await platform.deploy("piped", {}, ...QUICKLY);
  expect(warnings).toEqual([".python-version asks for Python 3.11.4, but this platform has only 3.13."]);
  expect(await platform.fw.call("piped")).toMatchObject({ six: "1.16.0", hasDev: false });

  edit(join(root, "Pipfile"), "==1.16.0", "==1.17.0");
  expect(await platform.refused("piped", {})).toContain("Pipfile.lock does not agree with Pipfile");
});

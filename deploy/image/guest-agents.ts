import { globSync } from "node:fs";
import { chmod, cp, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import type { HostAssets, Settings } from "@fireworks/core";
import { compilePython, packDrive, run } from "@fireworks/native";
import { make, SLOW_STEP_MS } from "../host/recipe.ts";
import { CHECKOUT, type Say } from "../host/toolchain.ts";

const PYTHON_PACKAGES = [
  "runtimes/python/fireworks_agent",
  "runtimes/python/fireworks",
  "runtimes/python/fireworks_jit",
  "annotator/python/fireworks_annotator",
];

const JIT_RUNTIME = "runtimes/python/fireworks_jit/native";
const PYTHON_SERVER = "fireworks_server";

function ensureGuestModules(settings: Settings, say: Say, pythonPrefix: string): Promise<string> {
  return make(settings, say, {
    name: "modules",
    announcement: "Installing the guest's packages: openwhisk and uvicorn",
    sources: ["deploy/image/guest-modules/*.{json,txt}"],
    async build(folder) {
      await cp(join(CHECKOUT, "deploy/image/guest-modules"), folder, { recursive: true });
      const options = { cwd: folder, timeoutMs: SLOW_STEP_MS, failsAs: "SETUP_FAILED" } as const;
      await run("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund"], options);
      const pipInstall = ["-I", "-m", "pip", "install", "--no-deps", "--no-compile", "--only-binary", ":all:"];
      const target = ["--target", PYTHON_SERVER, "--requirement", "requirements.txt"];
      await run(join(pythonPrefix, "bin/python3"), [...pipInstall, ...target], options);
    },
  });
}

/** esbuild cannot be bundled, since it finds its program beside its own files. So it is copied, with that program. */
async function bundleBuilder(folder: string): Promise<void> {
  const { build } = await import("esbuild");
  await build({
    entryPoints: [join(CHECKOUT, "runtimes/builder/src/main.ts")],
    outfile: join(folder, "builder.mjs"),
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node24",
    mainFields: ["module", "main"],
    external: ["esbuild"],
    // The CommonJS packages in the bundle need this to load Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
  const esbuild = createRequire(import.meta.url).resolve("esbuild/package.json");
  const program = createRequire(esbuild).resolve("@esbuild/linux-x64/package.json");
  await cp(join(dirname(esbuild), "lib/main.js"), join(folder, "node_modules/esbuild/lib/main.js"));
  await cp(esbuild, join(folder, "node_modules/esbuild/package.json"));
  await cp(dirname(program), join(folder, "node_modules/@esbuild/linux-x64"), { recursive: true });
}

/** It reaches into the interpreter, so it is compiled with the headers of the one that guests run. */
async function buildJitRuntime(pythonPrefix: string, folder: string): Promise<void> {
  const sources = globSync(`${JIT_RUNTIME}/*.c`, { cwd: CHECKOUT }).map((path) => join(CHECKOUT, path));
  const flags = (await readFile(join(CHECKOUT, JIT_RUNTIME, "flags.txt"), "utf8")).trim().split(" ");
  const headers = ["-I", join(pythonPrefix, "include/python3.13")];
  const output = ["-o", join(folder, "_fireworks_jit.so")];
  await run("gcc", [...headers, ...sources, ...flags, ...output], { timeoutMs: SLOW_STEP_MS });
}

/** Returns the folder that guests see as /opt/fw. */
export async function ensureAgents(
  settings: Settings,
  say: Say,
  { pythonPrefix }: Pick<HostAssets, "pythonPrefix">,
): Promise<string> {
  const modules = await ensureGuestModules(settings, say, pythonPrefix);
  return make(settings, say, {
    name: "agents",
    announcement: "Building init and the agents",
    sources: [
      "deploy/image/guest-agents.ts",
      "runtimes/init/{*.c,*.h,boot-gvisor.sh}",
      "{runtimes/builder,annotator}/{src,node}/**/*.ts",
      "packages/core/src/*.ts",
      "packages/native/src/layer-archive.ts",
      "pnpm-lock.yaml",
      "runtimes/watch/native-watch.c",
      "runtimes/pages/map-pages.c",
      `${JIT_RUNTIME}/*`,
      "runtimes/node/{flags.json,addon.c,src/**/*.ts}",
      ...PYTHON_PACKAGES.map((path) => `${path}/**/*.py`),
    ],
    inputs: [modules, pythonPrefix],
    async build(folder) {
      const source = (path: string): string => join(CHECKOUT, path);
      const init = globSync("runtimes/init/*.c", { cwd: CHECKOUT }).map(source);
      await run("gcc", ["-O2", "-Wall", "-static", "-s", "-o", join(folder, "init"), ...init]);
      await cp(source("runtimes/init/boot-gvisor.sh"), join(folder, "boot-gvisor.sh"));
      await chmod(join(folder, "boot-gvisor.sh"), 0o755);

      const { build } = await import("esbuild");
      const entryPoints = [source("runtimes/node/src/main.ts")];
      await build({
        entryPoints,
        outfile: join(folder, "node/agent.cjs"),
        bundle: true,
        platform: "node",
        target: "node24",
      });
      const addon = ["-o", join(folder, "node/addon.node"), source("runtimes/node/addon.c")];
      await run("gcc", ["-shared", "-fPIC", "-nostdlib", ...addon]);
      await cp(source("runtimes/node/flags.json"), join(folder, "node/flags.json"));
      await cp(join(modules, "node_modules"), join(folder, "node/node_modules"), {
        recursive: true,
        verbatimSymlinks: true,
      });

      const watch = ["-o", join(folder, "native-watch.so"), source("runtimes/watch/native-watch.c")];
      await run("gcc", ["-O2", "-Wall", "-Wno-nonnull-compare", "-shared", "-fPIC", ...watch]);
      const pages = ["-o", join(folder, "map-pages.so"), source("runtimes/pages/map-pages.c")];
      await run("gcc", ["-O2", "-Wall", "-shared", "-fPIC", ...pages]);
      await bundleBuilder(join(folder, "builder"));

      const filter = (path: string): boolean => basename(path) !== "__pycache__" && path !== source(JIT_RUNTIME);
      for (const path of PYTHON_PACKAGES) {
        await cp(source(path), join(folder, "python", basename(path)), { recursive: true, filter });
      }
      await buildJitRuntime(pythonPrefix, join(folder, "python"));
      await cp(join(modules, PYTHON_SERVER), join(folder, "python", PYTHON_SERVER), { recursive: true });
      await compilePython(pythonPrefix, join(folder, "python"), "/opt/fw/python");
      await run("chmod", ["-R", "a+rX", folder]);
    },
  });
}

export async function ensureAgentsDrive(settings: Settings, agents: string): Promise<string> {
  const product = await make(settings, () => {}, {
    name: "agents-drive",
    announcement: "",
    sources: [],
    inputs: [agents],
    build: (folder) => packDrive(agents, join(folder, "agents.erofs"), 0),
  });
  return join(product, "agents.erofs");
}

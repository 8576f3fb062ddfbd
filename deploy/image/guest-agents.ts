import { globSync } from "node:fs";
import { chmod, cp } from "node:fs/promises";
import { basename, join } from "node:path";
import type { HostAssets, Settings } from "@fireworks/core";
import { compilePython, packDrive, run } from "@fireworks/native";
import { make, SLOW_STEP_MS } from "../host/recipe.ts";
import { CHECKOUT, type Say } from "../host/toolchain.ts";

const PYTHON_PACKAGES = [
  "runtimes/python/fireworks_agent",
  "runtimes/python/fireworks",
  "runtimes/python/fireworks_jit",
];

function ensureGuestModules(settings: Settings, say: Say): Promise<string> {
  return make(settings, say, {
    name: "modules",
    announcement: "Installing the guest's npm packages: openwhisk",
    sources: ["deploy/image/guest-modules/*.json"],
    async build(folder) {
      await cp(join(CHECKOUT, "deploy/image/guest-modules"), folder, { recursive: true });
      const args = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
      await run("npm", args, { cwd: folder, timeoutMs: SLOW_STEP_MS, failsAs: "SETUP_FAILED" });
    },
  });
}

/** Returns the folder that guests see as /opt/fw. */
export async function ensureAgents(
  settings: Settings,
  say: Say,
  { pythonPrefix }: Pick<HostAssets, "pythonPrefix">,
): Promise<string> {
  const modules = await ensureGuestModules(settings, say);
  return make(settings, say, {
    name: "agents",
    announcement: "Building init and the agents",
    sources: [
      "deploy/image/guest-agents.ts",
      "runtimes/init/{*.c,*.h,boot-gvisor.sh}",
      "runtimes/builder/builder.py",
      "runtimes/watch/native-watch.c",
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
      await cp(source("runtimes/builder/builder.py"), join(folder, "builder.py"));

      const filter = (path: string): boolean => basename(path) !== "__pycache__";
      for (const path of PYTHON_PACKAGES) {
        await cp(source(path), join(folder, "python", basename(path)), { recursive: true, filter });
      }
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

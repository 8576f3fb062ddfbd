import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BundleLayer, FwError } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import {
  LOCK_FILES,
  type PackageManifest,
  type Packages,
  PNPM_WORKSPACE,
  readPackages,
  specifiersOf,
  withSiblings,
} from "@fireworks/core/node-workspace";
import { CachedInstall, type Recipe } from "../cached-install.ts";
import type { Job } from "../job.ts";
import type { BuildStep, Project } from "../project.ts";
import { noteWantedNode } from "../runtime-versions.ts";
import type { RunOptions, Toolbox } from "../tools/toolbox.ts";
import { provideAwsSdk } from "./aws-sdk.ts";
import { dropUnsetTokens, inputsOf } from "./inputs.ts";
import { chooseManager, installCommands, type Manager, STALE_LOCK, variablesOf } from "./managers.ts";

const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall"];
/** Format 1 had npm install every project, with any npm or Yarn lock file as no more than a preference. */
const LENIENT_NPM: Manager = { name: "npm", release: undefined, lockFile: undefined };
const NODE_GYP = join(
  dirname(process.execPath),
  "../lib/node_modules/npm/node_modules/@npmcli/run-script/lib/node-gyp-bin",
);
const NODE_GYP_MAIN = join(dirname(process.execPath), "../lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js");

export class NodeProject implements Project {
  readonly installSteps: BuildStep[] = [];
  readonly buildSteps: BuildStep[] = [];
  readonly #job: Job;
  /** There are none if node_modules was uploaded: it is then used as it is, and nothing is installed or built. */
  readonly #packages: Packages;
  /** The function's own package, after the members of its workspace that it depends on. */
  readonly #folders: string[];
  readonly #manager: Manager;
  #managerFolder: Promise<string> | undefined;

  constructor(job: Job) {
    const { source, workFolder } = job;
    this.#job = job;
    this.#packages = existsSync(join(source, "node_modules")) ? new Map() : readPackages(source);
    this.#folders = withSiblings(this.#packages, workFolder);
    this.#manager = job.isOfFormat1 ? LENIENT_NPM : chooseManager(source, this.#packages);
    noteWantedNode(job, this.#packages);
    dropUnsetTokens(source, job.secrets);
    for (const folder of this.#packages.keys()) saveAsUtf8(join(source, folder, "package.json"));

    // A workspace that is deployed whole has the install scripts of all its members run.
    for (const folder of workFolder === "." ? [...this.#packages.keys()].reverse() : this.#folders) {
      this.#addInstallSteps(folder);
    }
    for (const folder of this.#folders) this.#addBuildStep(folder);
  }

  get compileStep(): BuildStep | undefined {
    const hasCompiler = [...this.#packages.values()].some((manifest) => "typescript" in specifiersOf(manifest));
    if (!hasCompiler) return undefined;
    const args = ["--noEmit", "false", "--noEmitOnError", "false"];
    return {
      stage: "compile TypeScript",
      // Type errors fail tsc, but do not keep it from writing, and they stop no other TypeScript from deploying.
      run: async (tools) => tools.attempt("tsc", args, await this.#scriptOptions(this.#job.workFolder)),
    };
  }

  async install(isForBuilding: boolean): Promise<BundleLayer[]> {
    const { source, place, isOfFormat1 } = this.#job;
    const manifests = [...this.#packages.values()];
    const hasDevelopment = !isOfFormat1 && manifests.some(({ devDependencies }) => isFilled(devDependencies));
    const hasProduction =
      manifests.length > 1 || manifests.some((own) => isFilled(specifiersOf({ ...own, devDependencies: {} })));
    const withDevelopment = isForBuilding && hasDevelopment;
    if (!hasProduction && !withDevelopment) return [];

    const lockFiles = isOfFormat1 ? [...LOCK_FILES.npm, ...LOCK_FILES.yarn] : [this.#manager.lockFile ?? []].flat();
    const installer = new CachedInstall(
      this.#job,
      place.root,
      inputsOf(source, this.#packages, lockFiles, !isOfFormat1),
    );
    const production = await installer.ensure(this.#recipe(false));
    await installer.show(withDevelopment ? await installer.ensure(this.#recipe(true)) : production);
    return [production];
  }

  provideAwsSdk(imports: string[]): Promise<BundleLayer[]> {
    return provideAwsSdk(this.#job, imports);
  }

  async programFolders(folder = this.#job.workFolder): Promise<string[]> {
    const { root } = this.#job.place;
    const own = [folder, "."].map((path) => join(root, path, "node_modules/.bin"));
    return [...own, ...(await this.#managerPath()), NODE_GYP];
  }

  #recipe(withDevelopment: boolean): Recipe {
    const siblings = this.#job.workFolder === "." ? [] : this.#folders;
    const members = siblings.map((folder) => ({ folder, name: this.#packages.get(folder)?.name ?? folder }));
    const commands = installCommands(this.#manager, { withDevelopment, members });
    return {
      stage: withDevelopment ? "install devDependencies" : "install dependencies",
      variant: [this.#manager, commands],
      install: async (tools) => {
        for (const args of commands) await this.#runInstall(tools, args);
      },
    };
  }

  async #runInstall(tools: Toolbox, args: string[]): Promise<void> {
    const { name, lockFile } = this.#manager;
    const env = { ...variablesOf(this.#manager, this.#job.place.scratch), ...this.#pnpmScriptPolicy() };
    try {
      await tools.run(name, args, { env, path: await this.#managerPath(), failsAs: "DEPENDENCIES_FAILED" });
    } catch (thrown) {
      const { message } = FwError.from(thrown);
      // npm follows its reason with a whole page of usage, so that is all that its last lines show.
      const isStale = STALE_LOCK.test(message) || /npm help ci/.test(message);
      if (!lockFile || !isStale) throw thrown;
      const detail = name === "npm" ? "" : ` ${message}`;
      throw new FwError("DEPENDENCIES_FAILED", `${lockFile} does not agree with package.json.${detail}`, {
        remedy: `Run \`${name} install\` in the project, and deploy again.`,
      });
    }
  }

  /** Since release 10, pnpm runs only the dependencies' scripts that a project allows. One that has no such list gets all. */
  #pnpmScriptPolicy(): Record<string, string> {
    const files = ["package.json", PNPM_WORKSPACE, ".npmrc"].map((name) => join(this.#job.source, name));
    const hasList = files.some(
      (file) => existsSync(file) && /built-?dependencies|allow\w*Builds/i.test(readFileSync(file, "utf8")),
    );
    if (this.#manager.name !== "pnpm" || hasList) return {};
    return { npm_config_dangerously_allow_all_builds: "true", pnpm_config_dangerously_allow_all_builds: "true" };
  }

  /** The manager is itself a package, which is installed once and kept like any other. */
  async #managerPath(): Promise<string[]> {
    const { release, name } = this.#manager;
    if (!release) return [];
    const folder = join(this.#job.place.scratch, "manager");
    const fetchManager = async (): Promise<string> => {
      const installer = new CachedInstall(this.#job, folder);
      const args = ["install", `--prefix=${folder}`, "--no-save", release];
      const install = (tools: Toolbox) =>
        tools.run("npm", args, { cwd: folder, isQuiet: true, failsAs: "DEPENDENCIES_FAILED" });
      await installer.show(await installer.ensure({ stage: `fetch ${name}`, variant: release, install }));
      return join(folder, "node_modules/.bin");
    };
    this.#managerFolder ??= fetchManager();
    return [await this.#managerFolder];
  }

  #addInstallSteps(folder: string): void {
    const { scripts = {} }: PackageManifest = this.#packages.get(folder) ?? {};
    const isNative = existsSync(join(this.#job.source, folder, "binding.gyp")) && !scripts.preinstall;
    const own: Record<string, unknown> = { ...(isNative && { install: "node-gyp rebuild" }), ...scripts };
    const commands = INSTALL_SCRIPTS.map((name) => own[name]).filter((command) => typeof command === "string");
    if (commands.length === 0) return;
    this.installSteps.push({
      stage: "run the install scripts",
      run: async (tools) => {
        for (const command of commands) await tools.runScript(command, await this.#scriptOptions(folder));
      },
    });
  }

  #addBuildStep(folder: string): void {
    if (!this.#packages.get(folder)?.scripts?.build) return;
    const { name } = this.#manager;
    this.buildSteps.push({
      stage: "run the build",
      run: async (tools) =>
        tools.run(name, ["run", "build"], { ...(await this.#scriptOptions(folder)), name: `${name} run build` }),
    });
  }

  async #scriptOptions(folder: string): Promise<RunOptions> {
    const { place, version } = this.#job;
    const cwd = join(place.root, folder);
    const env = {
      ...version.env,
      ...variablesOf(this.#manager, place.scratch),
      INIT_CWD: cwd,
      npm_config_node_gyp: NODE_GYP_MAIN,
    };
    return { cwd, env, path: await this.programFolders(folder) };
  }
}

const isFilled = (specifiers: object | undefined): boolean => Object.keys(specifiers ?? {}).length > 0;

/** Node.js and the managers cannot read the UTF-16 that PowerShell writes, and some refuse a byte order mark. */
function saveAsUtf8(file: string): void {
  if (existsSync(file)) writeFileSync(file, decodeFile(readFileSync(file)));
}

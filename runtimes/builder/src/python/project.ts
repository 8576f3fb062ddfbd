import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { BundleLayer } from "@fireworks/core";
import { CachedInstall, Inputs } from "../cached-install.ts";
import type { Job } from "../job.ts";
import type { BuildStep, Project } from "../project.ts";
import { noteWantedPython } from "../runtime-versions.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { djangoSteps } from "./django.ts";
import { guestCompilerStack, hasPackage, PROVIDED_PACKAGES, sitePackagesIn, VENV } from "./environment.ts";
import { localPaths, mustBeBuilt, type Pyproject, readPipfile, readPyproject, recordAsInstalled } from "./pyproject.ts";
import { possiblePaths, readRequirements } from "./requirements.ts";
import { Uv } from "./uv.ts";

const REQUIREMENTS = "requirements.txt";
const LOCK_FILES = ["uv.lock", "poetry.lock", "Pipfile.lock"];
const AWS_MODULES = ["boto3", "botocore"];

/** One way in which a project says what it depends on. */
interface Way {
  name: string;
  inputs: Inputs;
  install(uv: Uv): Promise<void>;
}

export class PythonProject implements Project {
  readonly installSteps: BuildStep[] = [];
  readonly buildSteps: BuildStep[];
  readonly #job: Job;
  readonly #pyproject: Pyproject;

  constructor(job: Job) {
    this.#job = job;
    this.#pyproject = job.isOfFormat1 ? {} : readPyproject(job.source);
    this.buildSteps = djangoSteps(job);
    const pipfile = job.isOfFormat1 ? {} : readPipfile(job.source);
    noteWantedPython(job, {
      "pyproject.toml": this.#pyproject.project?.["requires-python"],
      Pipfile: pipfile.requires?.python_version,
    });
  }

  async install(): Promise<BundleLayer[]> {
    const { source } = this.#job;
    const layers: BundleLayer[] = [];
    const way = this.#chooseWay();
    if (way) layers.push(await this.#install(way));
    // The record goes with the source, and so into the code's layer.
    recordAsInstalled(sitePackagesIn(source), this.#pyproject);
    return layers;
  }

  async #install(way: Way): Promise<BundleLayer> {
    const { place } = this.#job;
    const installer = new CachedInstall(this.#job, place.root, way.inputs);
    const install = async (tools: Toolbox): Promise<void> => {
      const uv = new Uv(tools, place, this.#versionFallback());
      await uv.createEnvironment();
      await way.install(uv);
      uv.makePathsRelative();
      await uv.compile();
    };
    const layer = await installer.ensure({
      stage: "install dependencies",
      variant: [way.name, guestCompilerStack()],
      install,
    });
    await installer.show(layer);
    return layer;
  }

  async programFolders(): Promise<string[]> {
    return [join(this.#job.place.root, VENV, "bin")];
  }

  async provideAwsSdk(imports: string[]): Promise<BundleLayer[]> {
    const { place } = this.#job;
    if (!AWS_MODULES.some((name) => imports.includes(name) && !hasPackage(place.root, name))) return [];
    const folder = join(place.scratch, "aws-sdk");
    const install = (tools: Toolbox) => new Uv(tools, place).installInto(join(folder, PROVIDED_PACKAGES), "boto3");
    return [
      await new CachedInstall(this.#job, folder).ensure({ stage: "install the AWS SDK", variant: "boto3", install }),
    ];
  }

  /** OpenWhisk's `virtualenv` is used as it is. */
  #chooseWay(): Way | undefined {
    const { source, isOfFormat1, warnings } = this.#job;
    const has = (name: string): boolean => existsSync(join(source, name));
    if (has("virtualenv")) return undefined;
    if (has(REQUIREMENTS)) {
      const passedOver = isOfFormat1 ? undefined : LOCK_FILES.find(has);
      if (passedOver) warnings.push(`${passedOver} is not followed, since ${REQUIREMENTS} comes first.`);
      return this.#byRequirements();
    }
    if (isOfFormat1) return undefined;

    const { project, tool } = this.#pyproject;
    const isBuilt = mustBeBuilt(source, this.#pyproject);
    if (has("uv.lock")) return this.#way("uv.lock", ["uv.toml"], (uv) => uv.followUvLock(isBuilt));
    if (has("poetry.lock") || (tool?.poetry?.dependencies && !project?.dependencies)) {
      return this.#way("poetry.lock", ["poetry.toml"], (uv) => uv.followPoetry());
    }
    if (has("Pipfile")) return this.#way("Pipfile.lock", ["Pipfile"], (uv) => uv.followPipenv());
    if (!isBuilt && !project?.dependencies?.length) return undefined;
    return this.#way("pyproject.toml", ["uv.toml"], (uv) =>
      uv.resolveAndInstall(isBuilt ? ["-e", "."] : ["-r", "pyproject.toml"]),
    );
  }

  #byRequirements(): Way | undefined {
    const { source } = this.#job;
    const lines = readRequirements(source, REQUIREMENTS);
    if (lines.length === 0) return undefined;
    const inputs = new Inputs(source);
    inputs.set(REQUIREMENTS, lines.join("\n"));
    for (const path of possiblePaths(lines)) inputs.add(path);
    // pip takes the best release from all of a file's indexes, where uv would by default look only in the first.
    const flags = ["--index-strategy=unsafe-best-match", "-r", REQUIREMENTS];
    return { name: REQUIREMENTS, inputs, install: (uv) => uv.resolveAndInstall(flags) };
  }

  #way(name: string, settingsFiles: string[], install: Way["install"]): Way {
    const { source } = this.#job;
    const inputs = new Inputs(source);
    for (const file of [name, "pyproject.toml", ...settingsFiles]) inputs.addText(file);
    for (const path of localPaths(source, this.#pyproject, readPipfile(source).packages)) inputs.add(path);
    if (mustBeBuilt(source, this.#pyproject)) inputs.add(".");
    return { name, inputs, install };
  }

  /** A project that takes its version from git's tags is uploaded without them, and its backend would refuse to run. */
  #versionFallback(): Record<string, string> {
    if (!this.#pyproject.project?.dynamic?.includes("version")) return {};
    if (!/scm|vcs/.test(readFileSync(join(this.#job.source, "pyproject.toml"), "utf8"))) return {};
    return { SETUPTOOLS_SCM_PRETEND_VERSION: "0+unknown" };
  }
}

/**
 * The steps of a build:
 *
 * 1. The dependencies are installed, or taken from an earlier build. They are one layer.
 * 2. The source is laid over them, and the project's own scripts run, with its development packages there too.
 * 3. All that step 2 added or changed is the code's layer.
 * 4. The root is made again from the layers alone, as every host will make it, and the entry is looked for there.
 */
import { cpSync } from "node:fs";
import { join } from "node:path";
import { annotate, compiledEntry, lacksMetadata, locateEntry, looksLikeLambda } from "@fireworks/annotator";
import { type Annotated, type Bundle, type BundleEntry, type BundleLayer, FwError } from "@fireworks/core";
import { listTree } from "@fireworks/native/layer-archive";
import { installFromOldCache } from "./format-1.ts";
import type { Job } from "./job.ts";
import { layerSteps } from "./lambda-layers.ts";
import { NodeProject } from "./node/project.ts";
import type { BuildStep, Project } from "./project.ts";
import { bringsOtherCompilerStack, PYTHON } from "./python/environment.ts";
import { PythonProject } from "./python/project.ts";
import { refuseSecretsIn } from "./secret-check.ts";
import { fetchSource } from "./source.ts";
import { Tree } from "./tree.ts";

const NO_SYSTEM = "Plain processes use this machine's own system packages, so --apt installs nothing.";

export async function build(job: Job): Promise<{ bundle: Bundle; annotated: Annotated }> {
  const { runtime, handler, code: upload, build: settings } = job.version;
  const { root, isGuest } = job.place;
  const tree = new Tree(root, job.gateway);
  const entryFile = await fetchSource(job);
  const project = runtime === "python" ? new PythonProject(job) : new NodeProject(job);
  const choices = { runtime, workFolder: upload.folder, entryFile, handler, isOfFormat1: job.isOfFormat1 };
  const builds = buildStepsOf(job, project);
  const mayCompile = builds.length === 0 && !job.isOfFormat1;
  const compileStep = mayCompile ? stepForMetadata(project, { ...choices, root: job.source }) : undefined;
  const ownSteps = [...project.installSteps, ...(compileStep ? [compileStep] : builds)];
  const steps = [...layerSteps(job), ...ownSteps];
  if (!isGuest && settings?.apt.length) job.warnings.push(NO_SYSTEM);
  // If it has to start again in a machine that has the tools, it had better do so before it unpacks anything.
  if (steps.length > 0) await job.tools();

  const fromOldCache = job.isOfFormat1 ? await installFromOldCache(job, entryFile) : undefined;
  const dependencies = fromOldCache ?? (await project.install(ownSteps.length > 0));
  const code = await addCode(job, tree, steps);
  if (steps.length > 0) await tree.reset([...dependencies, code]);

  const located = locateEntry({ ...choices, root });
  const entry = compileStep ? compiledEntry(root, located) : located;
  const { annotated, imports } = await annotateRoot(job, entry);
  const provided = await project.provideAwsSdk(imports);
  return { bundle: { layers: [...provided, ...dependencies, code], entry, warnings: job.warnings }, annotated };
}

export async function annotateBundle(job: Job, { layers, entry }: Bundle): Promise<Annotated> {
  await new Tree(job.place.root, job.gateway).reset(layers.filter(({ kind }) => kind !== "system"));
  return (await annotateRoot(job, entry)).annotated;
}

/** TypeScript that needs decorators' metadata is compiled by tsc, even if the project has no build. */
function stepForMetadata({ compileStep }: Project, choices: Parameters<typeof locateEntry>[0]): BuildStep | undefined {
  if (!compileStep) return undefined;
  try {
    return lacksMetadata(choices.root, locateEntry(choices)) ? compileStep : undefined;
  } catch (error) {
    // An install script may yet write the entry. If none does, the search after the build says so.
    if (FwError.from(error).code === "NO_ENTRY") return undefined;
    throw error;
  }
}

function buildStepsOf(job: Job, project: Project): BuildStep[] {
  const command = job.isOfFormat1 ? false : job.version.build?.command;
  if (command === undefined) return project.buildSteps;
  if (command === false) return [];
  const asked: BuildStep = {
    stage: "run the build",
    run: async (tools) =>
      tools.runScript(command, {
        cwd: join(job.place.root, job.workFolder),
        env: job.version.env,
        path: await project.programFolders(),
      }),
  };
  return [asked];
}

async function addCode(job: Job, tree: Tree, steps: BuildStep[]): Promise<BundleLayer> {
  const dependencies = tree.list();
  cpSync(job.source, tree.folder, { recursive: true, verbatimSymlinks: true });
  for (const step of steps) await job.stage(step.stage, async () => step.run(await job.tools()));
  const code = tree.changesSince(dependencies);
  refuseSecretsIn(tree.folder, code, job.secrets);
  return { kind: "code", ...(await tree.send(code)) };
}

function annotateRoot(job: Job, entry: BundleEntry): Promise<{ annotated: Annotated; imports: string[] }> {
  const { runtime, jit } = job.version;
  const { root } = job.place;
  return job.stage("annotate", async () => {
    const { needsNumba, imports, warnings, output } = await annotate({ runtime, root, entry, jit, python: PYTHON });

    const written = listTree(join(root, output));
    const files = new Map([...written].map(([path, stats]) => [join(output, path), stats]));
    const layer: BundleLayer = { kind: "code", ...(await new Tree(root, job.gateway).send(files)) };
    const annotated = {
      layer,
      needsNumba: needsNumba && !bringsOtherCompilerStack(root),
      looksLikeLambda: looksLikeLambda(runtime, root, entry),
      warnings,
    };
    return { annotated, imports };
  });
}

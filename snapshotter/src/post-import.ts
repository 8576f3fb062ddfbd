/** Takes the snapshot of a function whose load cannot be cloned: the runtime and the safe packages, and none of its own code. */

import { hasDefaultSample } from "@fireworks/core";
import type { Machine, Reply } from "@fireworks/sandbox";
import { inspect, parkAndCheckpoint } from "./agent-steps.ts";
import type { Taken } from "./full-snapshot.ts";
import { type CannotBeCloned, whyPostImport } from "./obstacles.ts";
import type { Workbench } from "./workbench.ts";

/** Each package that proves unsafe costs an attempt. After so many, those that come after the next one are left out. */
const MOST_UNSAFE = 5;
const SAMPLES_NOT_RUN = "The warm-up samples were not run, since the snapshot is taken before the function loads.";

export async function takePostImport(bench: Workbench, cause: CannotBeCloned): Promise<Taken> {
  const { version } = bench.request;
  const { loaded, findings } = await tryWithSecrets(bench);
  // It has taken charge, so it keeps its full snapshot, and must itself see to the secret that its load lacked.
  if (findings.hasHooks && cause.loadFailure) throw cause.loadFailure;
  const { hasFrozenTasks } = await snapshotOfPackages(bench, findings.imports);
  const hadSamples = version.warmup.samples.length > 0 && !hasDefaultSample(version);
  return {
    handler: loaded.handler,
    style: loaded.style,
    isThreaded: loaded.isThreaded,
    jit: { compiled: [], skipped: [] },
    warnings: hadSamples ? [SAMPLES_NOT_RUN] : [],
    stage: "post-import",
    reason: whyPostImport(cause.obstacle, version.runtime),
    hasAfterRestoreHooks: false,
    hasFrozenTasks,
    cleanSamples: [],
  };
}

/** Loads the function as a clone will, to see that it can, and which packages it imports. */
async function tryWithSecrets(bench: Workbench): Promise<{ loaded: Reply<"loaded">; findings: Reply<"findings"> }> {
  await using trial = await bench.begin({ numba: false, hasSecrets: true });
  const loaded = await bench.load(trial, false);
  return { loaded, findings: await inspect(trial.guest) };
}

async function snapshotOfPackages(bench: Workbench, imports: string[]): Promise<{ hasFrozenTasks: boolean }> {
  let safe = imports;
  for (let failures = 0; ; failures++) {
    await using attempt = await bench.begin({ numba: false, willCheckpoint: true });
    const unsafe = await bench.importAll(attempt, safe);
    if (unsafe === undefined) return await takeSnapshot(bench, attempt.guest);
    safe =
      failures < MOST_UNSAFE ? safe.filter((name) => !isPartOf(name, unsafe)) : safe.slice(0, safe.indexOf(unsafe));
  }
}

/** Python imports a package before any of its modules. */
const isPartOf = (name: string, whole: string): boolean => name === whole || name.startsWith(`${whole}.`);

function takeSnapshot(bench: Workbench, guest: Machine): Promise<{ hasFrozenTasks: boolean }> {
  return bench.stages.run("snapshot", () => parkAndCheckpoint(guest, bench.folder));
}

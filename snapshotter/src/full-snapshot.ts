/**
 * Takes the snapshot of a function that is loaded and, if it may be, warmed up and compiled.
 *
 * What goes wrong in an attempt cannot be undone in that machine. So the machine is thrown away, and the next attempt
 * starts from the base again, with less to do and with what the last one taught.
 */
import { type BuildReport, FwError, hasDefaultSample, Obstacle } from "@fireworks/core";
import type { Machine, Reply } from "@fireworks/sandbox";
import { inspect, park, runHooks } from "./agent-steps.ts";
import { CannotBeCloned, whatItDoes } from "./obstacles.ts";
import { MAX_LEARNING_ROUNDS, Profiles } from "./profiles.ts";
import { forceCompilation, gatherFeedback, runRound, settle, Tainted, type WarmUp } from "./warm-up.ts";
import type { Attempt, Workbench } from "./workbench.ts";

const SAMPLE_CHARS_SHOWN = 60;

/** What taking a snapshot tells of it. */
export interface Taken extends Pick<BuildReport, "handler" | "style" | "isThreaded" | "jit" | "warnings"> {
  stage: BuildReport["snapshot"]["stage"];
  reason: string | undefined;
  hasAfterRestoreHooks: boolean;
  hasFrozenTasks: boolean;
  /** Those that may be run in a clone that is thrown away, to see which pages a call needs. */
  cleanSamples: string[];
}

/** Ends an attempt whose machine must not be kept. What the next one does differently has been noted. */
class StartAgain extends Error {}

export class FullSnapshot {
  readonly #bench: Workbench;
  readonly #isUnasked: boolean;
  readonly #warnings: string[] = [];
  /** Argument types, which outlive the machine that saw them. */
  readonly #profiles = new Profiles();
  #cleanSamples: string[];
  /** False once the samples are known to leave what must not be kept. */
  #runsSamples = true;
  /** Packages that a sample imported in a machine that was thrown away. */
  #lateImports: string[] = [];
  #reason: string | undefined;
  #jit: boolean;

  constructor(bench: Workbench) {
    const { version } = bench.request;
    this.#bench = bench;
    this.#isUnasked = hasDefaultSample(version);
    this.#cleanSamples = [...new Set(version.warmup.samples)];
    this.#jit = bench.code.jit;
  }

  /** Throws `CannotBeCloned` if the load itself is the obstacle. Each attempt does less than the last, so they end. */
  async take(): Promise<Taken> {
    for (;;) {
      try {
        return await this.#attempt();
      } catch (error) {
        if (error instanceof Tainted) this.#leaveOut(error);
        else if (!(error instanceof StartAgain)) throw error;
      }
    }
  }

  async #attempt(): Promise<Taken> {
    const bench = this.#bench;
    const { version } = bench.request;
    const samples = this.#runsSamples ? this.#cleanSamples : [];
    // Python's compiler needs only the types that a sample shows, so the default sample never has to be kept.
    const isOnlyToLearn = this.#isUnasked && version.runtime === "python" && samples.length > 0;
    await using attempt = await bench.begin({ numba: bench.code.needsNumba, willCheckpoint: !isOnlyToLearn });
    const { guest } = attempt;
    guest.agent.onProfile = (profile) => this.#profiles.add(profile);

    const { handler, style, isThreaded } = await this.#load(attempt);
    const recordState = this.#isUnasked && !isOnlyToLearn && samples.length > 0;
    const { obstacles, hasHooks } = await inspect(guest, { recordState });
    // A function that has hooks has taken charge of what its clones need.
    if (obstacles[0] && !hasHooks) throw new CannotBeCloned(obstacles[0]);
    await this.#importLatePackages(attempt);

    const warmUp = { guest, version, style, samples, limits: bench.host.settings.limits };
    const isSealed = samples.length > 0 && !version.warmup.network;
    if (isSealed) await guest.seal();
    if (samples.length === 0) await this.#compile(warmUp);
    else if (isOnlyToLearn) await this.#learnFrom(warmUp);
    else if (this.#isUnasked) await this.#warmUpWithoutTrace(warmUp);
    else await this.#warmUpAsAsked(warmUp, hasHooks);
    if (isSealed) await guest.unseal();

    const { parked, saved } = await bench.stages.run("snapshot", async () => {
      await runHooks(guest, "before-snapshot", {});
      const parked = await park(guest, this.#jit && bench.lessons.rounds < MAX_LEARNING_ROUNDS);
      if (parked.obstacles?.[0] && !hasHooks) this.#giveUpOn(parked.obstacles[0], samples);
      return { parked, saved: await guest.checkpoint(bench.folder) };
    });
    return {
      handler,
      style,
      isThreaded,
      jit: parked.jit,
      warnings: [...this.#warnings, ...parked.warnings],
      stage: parked.jit.compiled.length > 0 ? "post-jit" : "post-load",
      reason: this.#reason,
      hasAfterRestoreHooks: parked.hasAfterRestoreHooks,
      hasFrozenTasks: saved.hasFrozenTasks,
      cleanSamples: this.#cleanSamples,
    };
  }

  async #load(attempt: Attempt): Promise<Reply<"loaded">> {
    try {
      return await this.#bench.load(attempt, this.#jit);
    } catch (thrown) {
      const missingSecret = Obstacle.safeParse(FwError.from(thrown).cause).data;
      throw missingSecret ? new CannotBeCloned(missingSecret, thrown) : thrown;
    }
  }

  async #importLatePackages(attempt: Attempt): Promise<void> {
    const unsafe = await this.#bench.importAll(attempt, this.#lateImports);
    if (unsafe === undefined) return;
    this.#lateImports = this.#lateImports.slice(0, this.#lateImports.indexOf(unsafe));
    throw new StartAgain();
  }

  async #compile(warmUp: WarmUp): Promise<void> {
    const hasSamples = warmUp.samples.length > 0;
    const profiles = this.#profiles.all;
    const learnt = this.#bench.lessons.profiles;
    if (!this.#jit || (!hasSamples && profiles.length + learnt.length === 0)) return;
    await this.#bench.stages.run("compile", async () => {
      await forceCompilation(warmUp.guest, profiles, learnt);
      if (hasSamples) await settle(warmUp);
    });
  }

  #gatherFeedback(warmUp: WarmUp): Promise<void> {
    return this.#bench.stages.run("warm up", () => gatherFeedback(warmUp));
  }

  async #learnFrom(warmUp: WarmUp): Promise<never> {
    await this.#gatherFeedback(warmUp);
    this.#lateImports = (await inspect(warmUp.guest)).imports;
    this.#runsSamples = false;
    throw new StartAgain();
  }

  /** V8 compiles only what has run in this very process. So the sample is kept, but only if it has changed nothing. */
  async #warmUpWithoutTrace(warmUp: WarmUp): Promise<void> {
    const { guest } = warmUp;
    const filesBefore = await guest.sumFiles();
    const checkForTrace = async (): Promise<void> => {
      const findings = await inspect(guest);
      const trace = await traceIn(guest, findings, filesBefore);
      if (trace === undefined) return;
      this.#lateImports = findings.imports;
      this.#runsSamples = false;
      this.#reason = `The default sample is not in the snapshot, because it ${trace}. To have the function compiled, give --warmup a sample whose effects may stay.`;
      throw new StartAgain();
    };
    await this.#gatherFeedback(warmUp);
    await this.#bench.stages.run("check for traces", checkForTrace);
    if (!this.#jit) return;
    // Compiling calls the sample again, and a later call may do what the first ones did not.
    await this.#compile(warmUp);
    await checkForTrace();
  }

  /** These are real calls, whose effects stay, unless a clone could not go on from one. */
  async #warmUpAsAsked(warmUp: WarmUp, hasHooks: boolean): Promise<void> {
    await this.#gatherFeedback(warmUp);
    await this.#compile(warmUp);
    const obstacle = hasHooks ? undefined : await lastingObstacle(warmUp);
    if (obstacle) this.#giveUpOn(obstacle, warmUp.samples);
  }

  /** Any of the samples may have left the obstacle, so all go. If none ran, it is the load's. */
  #giveUpOn(obstacle: Obstacle, samples: string[]): never {
    if (samples.length === 0) throw new CannotBeCloned(obstacle);
    this.#runsSamples = false;
    this.#warnings.push(`The warm-up ${whatItDoes(obstacle)}, so the snapshot was made without it.`);
    throw new StartAgain();
  }

  #leaveOut({ sample, message }: Tainted): void {
    if (sample === undefined) {
      this.#jit = false;
      this.#warnings.push(`Compilation failed, so the function runs as it would without it: ${message}`);
      return;
    }
    this.#cleanSamples = this.#cleanSamples.filter((other) => other !== sample);
    const shown = sample.length > SAMPLE_CHARS_SHOWN ? `${sample.slice(0, SAMPLE_CHARS_SHOWN)}...` : sample;
    this.#warnings.push(
      `The warm-up sample ${shown} ${message}. The snapshot was made without it; --warmup gives another.`,
    );
  }
}

/** What the sample has left that a later call could see, in words that follow "it". */
async function traceIn(
  guest: Machine,
  findings: Reply<"findings">,
  filesBefore: string | undefined,
): Promise<string | undefined> {
  if (findings.trace !== undefined) return findings.trace;
  // A draw that changed no object has left nothing.
  const obstacle = findings.obstacles.find(({ kind }) => kind !== "randomness");
  if (obstacle) return whatItDoes(obstacle);
  return filesBefore !== undefined && (await guest.sumFiles()) === filesBefore ? undefined : "changed a file";
}

/**
 * Many packages draw for each call, as to salt a hash, and keep nothing. To tell those from one that keeps a pool or a
 * prefix, the samples run once more. A package that does not draw again, or whose state changes, is living off a draw.
 */
async function lastingObstacle(warmUp: WarmUp): Promise<Obstacle | undefined> {
  const { obstacles } = await inspect(warmUp.guest);
  const certain = obstacles.find(({ kind }) => kind !== "randomness");
  if (certain || obstacles.length === 0) return certain;
  await runRound(warmUp);
  const again = (await inspect(warmUp.guest)).obstacles;
  const notRepeated = obstacles.find(({ site }) => !again.some((other) => other.site === site));
  const isNewOrKept = ({ site, isKept }: Obstacle): boolean =>
    isKept || !obstacles.some((other) => other.site === site);
  return notRepeated ?? again.find(isNewOrKept);
}

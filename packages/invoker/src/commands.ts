import {
  type BuildReport,
  type Failure,
  FwError,
  type InvokerCommand,
  type Progress,
  retryUntilAborted,
  type ToController,
} from "@fireworks/core";
import { CallWithdrawn } from "./call-runner.ts";
import type { InvokerOptions } from "./contract.ts";
import { noteFault } from "./faults.ts";
import type { Jobs } from "./jobs.ts";
import type { Preparer } from "./preparer.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Versions } from "./versions.ts";

export interface CommandsOptions extends InvokerOptions {
  scheduler: Scheduler;
  versions: Versions;
  preparer: Preparer;
  jobs: Jobs;
  stopping: AbortSignal;
  announce(): Promise<void>;
}

type DeployStep = Extract<InvokerCommand, { type: "build" | "snapshot" }>;
type JobCommand = Extract<InvokerCommand, { type: "job-admit" | "job-end" }>;

/** Carries out all that controllers send besides calls. packages/core/src/messages.ts describes each command. */
export class Commands {
  readonly #options: CommandsOptions;

  constructor(options: CommandsOptions) {
    this.#options = options;
  }

  obey(command: InvokerCommand): void {
    const { versions, scheduler } = this.#options;
    switch (command.type) {
      case "build":
      case "snapshot":
        this.#options.onWorkFrom(command.api);
        versions.inTurn(command.version.id, () => this.#runDeployStep(command));
        break;
      case "adopt":
        versions.inTurn(command.versionId, () => this.#adopt(command.versionId));
        break;
      case "retire":
        versions.drain(command.versionId);
        versions.inTurn(command.versionId, () => versions.retire(command.versionId, command.keepsSnapshot));
        break;
      case "expect":
        versions.track(command.versionId, this.#expectCall(command.versionId));
        break;
      case "move":
        scheduler.withdrawStuck(command.versionId, new CallWithdrawn(command.to));
        break;
      case "job-admit":
      case "job-end":
        versions.track(command.plan.versionId, this.#serveJob(command));
        break;
      case "regrant":
        versions.regrant();
        break;
    }
  }

  async #runDeployStep(step: DeployStep): Promise<void> {
    const { version, replyTo } = step;
    const { id: invokerId, versions, preparer, settings, bus, log } = this.#options;
    const ofStep = { versionId: version.id, invokerId };
    const pool = versions.poolOf(version);
    const progress: Progress = (event) => {
      // Each stage counts as a use, so that the clone that proves the snapshot is kept as a spare after a long deploy.
      pool.noteUse(settings.idleMs);
      const message = { type: "progress", ...ofStep, event } as const;
      bus.toControllers.publish(replyTo, message).catch((err) => log.debug({ err }, "a deploy's progress was lost"));
    };

    pool.noteUse(settings.idleMs);
    let report: BuildReport | undefined;
    try {
      if (step.type === "build") {
        await preparer.build(pool.source, step.reuse ?? {}, progress);
      } else {
        report = await preparer.snapshot(pool, progress);
      }
    } catch (error) {
      const failure = noteFault(this.#options, error).toFailure();
      return this.#answer(replyTo, { type: "step-failed", ...ofStep, failure });
    }
    return this.#answer(replyTo, { type: "step-done", ...ofStep, report });
  }

  async #adopt(versionId: string): Promise<void> {
    const { versions, settings } = this.#options;
    const pool = await versions.find(versionId);
    pool.noteUse(settings.idleMs);
    versions.adopt(pool);
  }

  async #expectCall(versionId: string): Promise<void> {
    const { versions, scheduler, log } = this.#options;
    try {
      const pool = await versions.find(versionId);
      scheduler.expect(pool, await pool.source.currentSecrets());
    } catch (err) {
      // The call itself will meet the same fault, and report it.
      log.debug({ err }, "no clone was started ahead of a call");
    }
  }

  async #serveJob({ type, plan, replyTo }: JobCommand): Promise<void> {
    const { id: invokerId, jobs, versions } = this.#options;
    let failure: Failure | undefined;
    try {
      if (type === "job-admit") await jobs.start(plan, invokerId, () => versions.find(plan.versionId));
      else await jobs.end(plan.id);
    } catch (error) {
      failure = FwError.from(error).toFailure();
    }
    // The next job must be planned on what this one has taken or given back.
    await this.#options.announce();
    const stage = type === "job-admit" ? "admitted" : "ended";
    await this.#answer(replyTo, { type: "job", jobId: plan.id, invokerId, stage, failure });
  }

  /** It gives up only when the invoker stops, and the controller then hears that it has left. */
  async #answer(replyTo: string, answer: ToController): Promise<void> {
    const { bus, stopping, log } = this.#options;
    try {
      await retryUntilAborted(() => bus.toControllers.publish(replyTo, answer), stopping);
    } catch (err) {
      log.debug({ err }, "stopped before a controller could be answered");
    }
  }
}

import { FwError, type JobPlan, LIMITS, type ToController, withDeadline } from "@fireworks/core";
import type { Dispatcher } from "./dispatcher.ts";

type Answer = Extract<ToController, { type: "job" }>;

const END_MS = 60_000;

/** Has invokers start and end the members of jobs, and waits for their answers. */
export class JobLink {
  readonly #dispatcher: Dispatcher;
  /** By job id. */
  readonly #open = new Map<string, OpenJob>();

  constructor(dispatcher: Dispatcher) {
    this.#dispatcher = dispatcher;
  }

  open(plan: JobPlan): OpenJob {
    const job = new OpenJob(plan, this.#dispatcher, () => this.#open.delete(plan.id));
    this.#open.set(plan.id, job);
    return job;
  }

  hear(answer: Answer): void {
    this.#open.get(answer.jobId)?.hear(answer);
  }

  noteLost(invokerId: string): void {
    for (const job of this.#open.values()) job.noteLost(invokerId);
  }
}

/** A controller's side of one job: has every host admit its part, and on disposal has every host end it. */
export class OpenJob implements AsyncDisposable {
  readonly #plan: JobPlan;
  readonly #dispatcher: Dispatcher;
  readonly #onEnded: () => void;
  /** By invoker. */
  readonly #answers = new Map<string, Record<Answer["stage"], PromiseWithResolvers<void>>>();
  #ended: Promise<void> | undefined;

  constructor(plan: JobPlan, dispatcher: Dispatcher, onEnded: () => void) {
    this.#plan = plan;
    this.#dispatcher = dispatcher;
    this.#onEnded = onEnded;
    for (const { invokerId } of plan.hosts) {
      const stages = { admitted: Promise.withResolvers<void>(), ended: Promise.withResolvers<void>() };
      // A host can be lost before `admit` waits for it. The failure is thrown there, and is not unhandled until then.
      stages.admitted.promise.catch(() => {});
      this.#answers.set(invokerId, stages);
    }
  }

  async admit(): Promise<void> {
    await withDeadline(this.#askAll("job-admit", "admitted"), LIMITS.queueMs, "the job's members to start");
  }

  hear({ invokerId, stage, failure }: Pick<Answer, "invokerId" | "stage" | "failure">): void {
    const answer = this.#answers.get(invokerId)?.[stage];
    if (failure) answer?.reject(FwError.fromFailure(failure));
    else answer?.resolve();
  }

  noteLost(invokerId: string): void {
    const failure = new FwError("INVOKER_LOST", `The invoker ${invokerId} was lost as the job started.`).toFailure();
    this.hear({ invokerId, stage: "admitted", failure });
    this.hear({ invokerId, stage: "ended" });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#ended ??= this.#end();
    await this.#ended;
  }

  async #end(): Promise<void> {
    try {
      await withDeadline(this.#askAll("job-end", "ended"), END_MS, "the job to end");
    } catch {
      // A host that has not heard of the end ends its part by itself, when its lease runs out.
    }
    this.#onEnded();
  }

  async #askAll(type: "job-admit" | "job-end", stage: Answer["stage"]): Promise<void> {
    const command = { type, plan: this.#plan, replyTo: this.#dispatcher.replyTo };
    const ask = async (invokerId: string): Promise<void> => {
      await this.#dispatcher.tell(invokerId, command);
      await this.#answers.get(invokerId)?.[stage].promise;
    };
    await Promise.all(this.#plan.hosts.map(({ invokerId }) => ask(invokerId)));
  }
}

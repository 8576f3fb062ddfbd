import { FwError, type JobPlan, LIMITS, type ToController, withDeadline } from "@fireworks/core";

type Answer = Extract<ToController, { type: "job" }>;

const END_MS = 60_000;

/** A controller's side of one job: has every host admit its part, and on disposal has every host end it. */
export class JobLink implements AsyncDisposable {
  readonly #plan: JobPlan;
  readonly #send: (invokerId: string, type: "job-admit" | "job-end") => Promise<unknown>;
  readonly #answers = new Map<string, Record<Answer["stage"], PromiseWithResolvers<void>>>();
  #ended: Promise<unknown> | undefined;
  onEnded = (): void => {};

  constructor(plan: JobPlan, send: (invokerId: string, type: "job-admit" | "job-end") => Promise<unknown>) {
    this.#plan = plan;
    this.#send = send;
    for (const { invokerId } of plan.hosts) {
      const stages = { admitted: Promise.withResolvers<void>(), ended: Promise.withResolvers<void>() };
      stages.admitted.promise.catch(() => {});
      this.#answers.set(invokerId, stages);
    }
  }

  async admit(): Promise<void> {
    await withDeadline(this.#ask("job-admit", "admitted"), LIMITS.queueMs, "the job's members to start");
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

  /** A host that does not hear of it ends its part when its lease runs out. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#ended ??= withDeadline(this.#ask("job-end", "ended"), END_MS, "the job to end")
      .catch(() => {})
      .then(this.onEnded);
    await this.#ended;
  }

  #ask(command: "job-admit" | "job-end", stage: Answer["stage"]): Promise<unknown> {
    return Promise.all(
      this.#plan.hosts.map(({ invokerId }) =>
        this.#send(invokerId, command).then(() => this.#answers.get(invokerId)?.[stage].promise),
      ),
    );
  }
}

import {
  type BuildReport,
  type FunctionVersion,
  FwError,
  type Progress,
  type Reuse,
  type ToController,
  withDeadline,
} from "@fireworks/core";
import {
  type Dispatcher,
  placementRequestFor,
  platformStopped,
  type Reservation,
  reservationOn,
} from "./dispatcher.ts";

type StepMessage = Extract<ToController, { type: "progress" | "step-done" | "step-failed" }>;

interface OpenStep {
  reply: PromiseWithResolvers<BuildReport | undefined>;
  onProgress: Progress;
  versionId: string;
  /** Empty until an invoker has been chosen. */
  invokerId: string;
}

/** Has invokers carry out the steps of deploys, and waits for their answers. */
export class DeployLink {
  readonly #dispatcher: Dispatcher;
  readonly #patienceMs: number;
  readonly #open = new Set<OpenStep>();

  constructor(dispatcher: Dispatcher, patienceMs: number) {
    this.#dispatcher = dispatcher;
    this.#patienceMs = patienceMs;
  }

  /** Has some invoker build the version, and returns that invoker's id. */
  async build(version: FunctionVersion, reuse: Reuse, onProgress: Progress): Promise<string> {
    const { invokerId } = await this.#runStep({ type: "build", version, reuse }, onProgress);
    return invokerId;
  }

  /** Has the invoker that built the version take its snapshot. If that one has left, another does both. */
  async snapshot(version: FunctionVersion, builtOn: string, onProgress: Progress): Promise<BuildReport> {
    const { report } = await this.#runStep({ type: "snapshot", version }, onProgress, reservationOn(builtOn));
    if (!report) throw new Error("The invoker reported nothing of the snapshot.");
    return report;
  }

  hear(message: StepMessage): void {
    for (const step of this.#open) {
      if (step.versionId !== message.versionId || step.invokerId !== message.invokerId) continue;
      if (message.type === "progress") step.onProgress(message.event);
      else if (message.type === "step-done") step.reply.resolve(message.report);
      else step.reply.reject(FwError.fromFailure(message.failure));
    }
  }

  noteLost(invokerId: string): void {
    const fault = new FwError("UNAVAILABLE", `The invoker ${invokerId} was lost during the build.`, {
      remedy: "Deploy again.",
    });
    for (const step of this.#open.values()) {
      if (step.invokerId === invokerId) step.reply.reject(fault);
    }
  }

  stop(): void {
    for (const { reply } of this.#open.values()) reply.reject(platformStopped());
  }

  async #runStep(
    command: { type: "build" | "snapshot"; version: FunctionVersion; reuse?: Reuse },
    onProgress: Progress,
    reservation?: Reservation,
  ): Promise<{ invokerId: string; report: BuildReport | undefined }> {
    const { version } = command;
    const step: OpenStep = { reply: Promise.withResolvers(), onProgress, versionId: version.id, invokerId: "" };
    const onChosen = (invokerId: string): void => {
      step.invokerId = invokerId;
    };
    this.#open.add(step);
    try {
      const request = placementRequestFor(version.id, version, version.size.memoryMb);
      const message = { ...command, ...this.#dispatcher.sender };
      this.#dispatcher.send(request, message, reservation, onChosen).catch(step.reply.reject);
      const report = await withDeadline(step.reply.promise, this.#patienceMs, `the build of ${version.name}`);
      return { invokerId: step.invokerId, report };
    } finally {
      this.#open.delete(step);
    }
  }
}

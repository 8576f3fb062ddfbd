import { once } from "node:events";
import type { Bus } from "@fireworks/bus";
import {
  type ActivationRecord,
  type BuildReport,
  controllerTopic,
  type FunctionVersion,
  FwError,
  HEARTBEAT_MS,
  type Invocation,
  type InvokerCommand,
  invokerTopic,
  type JobPlan,
  OPERATOR_NAMESPACE,
  type Progress,
  retryUntilAborted,
  type StreamPart,
  type ToController,
  type ToInvoker,
  withDeadline,
} from "@fireworks/core";
import type { Outbox } from "@fireworks/delivery";
import type { PlacementRequest, Ticket } from "@fireworks/placement";
import { JobLink } from "./job-link.ts";
import type { Roster } from "./roster.ts";

/** A controller that has just started has not heard from the invokers yet. */
const FIRST_INVOKER_MS = 3 * HEARTBEAT_MS;

export interface Patience {
  buildMs: number;
  /** Beyond the function's own timeout: a call may queue, or wait for its snapshot to be rebuilt. */
  callMs: number;
}

export interface LinkOptions {
  bus: Bus;
  /** For a bus that is not durable. */
  outbox: Outbox | undefined;
  roster: Roster;
  controllerId: string;
  patience: Patience;
  api: () => Invocation["api"];
  onRecord(record: ActivationRecord): void;
}

export interface Activation {
  id: string;
  /** Resolves when the call is on the bus. From then on it ends in a record, whatever happens to this controller. */
  accepted: Promise<unknown>;
  /** Rejects if the call was not accepted, or if this controller stops waiting for it. */
  record: Promise<ActivationRecord>;
  /** For a call whose caller stops waiting: sees to it that it gets a record even if this process is lost. */
  outlive?(): Promise<void>;
}

export interface Reservation {
  ticket: Pick<Ticket, "invokerId" | "sent">;
}

/** For work that must go to one invoker, and so needs no placement. */
export const reservationOn = (invokerId: string): Reservation => ({ ticket: { invokerId, sent: () => {} } });

type OnPart = (part: StreamPart) => void;
type DeployStep = PromiseWithResolvers<BuildReport | undefined> & { onProgress: Progress; invokerId: string };

/** Sends work to the invoker that suits it, and turns the bus's one-way messages into replies. */
export class InvokerLink implements AsyncDisposable {
  readonly #options: LinkOptions;
  readonly #replyTo: string;
  readonly #steps = new Map<string, DeployStep>();
  readonly #calls = new Map<string, PromiseWithResolvers<ActivationRecord> & { onPart: OnPart | undefined }>();
  readonly #jobs = new Map<string, JobLink>();
  #subscription: AsyncDisposable | undefined;

  private constructor(options: LinkOptions) {
    this.#options = options;
    this.#replyTo = controllerTopic(options.controllerId);
    options.roster.on("gone", (invokerId) => {
      const fault = new FwError("UNAVAILABLE", `The invoker ${invokerId} was lost during the build.`, {
        remedy: "Deploy again.",
      });
      for (const step of this.#steps.values()) if (step.invokerId === invokerId) step.reject(fault);
      for (const job of this.#jobs.values()) job.noteLost(invokerId);
    });
  }

  static async open(options: LinkOptions): Promise<InvokerLink> {
    const link = new InvokerLink(options);
    link.#subscription = await options.bus.toControllers.subscribe(link.#replyTo, (message) => link.#receive(message));
    return link;
  }

  /** Has some invoker build the version, and returns its id. */
  async build(version: FunctionVersion, onProgress: Progress): Promise<string> {
    const { invokerId } = await this.#runStep("build", version, onProgress);
    return invokerId;
  }

  /** Has the invoker that built the version take its snapshot. If that one has left, another does both. */
  async snapshot(version: FunctionVersion, builtOn: string, onProgress: Progress): Promise<BuildReport> {
    const { report } = await this.#runStep("snapshot", version, onProgress, reservationOn(builtOn));
    if (!report) throw new Error("The invoker reported nothing of the snapshot.");
    return report;
  }

  async #runStep(
    type: "build" | "snapshot",
    version: FunctionVersion,
    onProgress: Progress,
    reservation?: Reservation,
  ): Promise<{ invokerId: string; report: BuildReport | undefined }> {
    const step: DeployStep = { ...Promise.withResolvers<BuildReport | undefined>(), onProgress, invokerId: "" };
    this.#steps.set(version.id, step);
    try {
      const request = placementRequestFor(version.id, version, version.size.memoryMb);
      this.#send(request, { type, ...this.#sender(), version }, step, reservation).catch(step.reject);
      const report = await withDeadline(step.promise, this.#options.patience.buildMs, `the build of ${version.name}`);
      return { invokerId: step.invokerId, report };
    } finally {
      this.#steps.delete(version.id);
    }
  }

  invoke(
    call: Pick<Invocation, "facts" | "versionId" | "input" | "env" | "retriesLeft" | "depth" | "job">,
    {
      reservation,
      isAsync,
      onPart,
    }: { reservation?: Reservation | undefined; isAsync?: boolean | undefined; onPart?: OnPart | undefined },
  ): Activation {
    const { outbox } = this.#options;
    const invocation: Invocation = {
      type: "invoke",
      ...this.#sender(),
      ...call,
      mayHaveCopies: false,
      mayStream: onPart !== undefined,
    };
    if (outbox && isAsync) {
      invocation.isKept = true;
      const placed = outbox.keep(invocation).then(() => this.place(invocation, reservation));
      // A call that was refused must not run after the next start.
      return this.#follow(
        invocation,
        placed.catch((error) => outbox.forget(invocation).then(() => Promise.reject(error))),
      );
    }
    const activation = this.#follow(invocation, this.place(invocation, reservation), onPart);
    const outlive = async (): Promise<void> => {
      await outbox?.noteStarted(invocation).then(() => outbox.keep({ ...invocation, input: "", env: {} }));
      activation.record.then(() => outbox?.release(invocation)).catch(() => {});
    };
    return { ...activation, outlive };
  }

  openJob(plan: JobPlan): JobLink {
    const job = new JobLink(plan, (invokerId, type) =>
      this.#options.bus.toInvokers.publish(invokerTopic(invokerId), { type, plan, replyTo: this.#replyTo }),
    );
    this.#jobs.set(plan.id, job);
    job.onEnded = () => void this.#jobs.delete(plan.id);
    return job;
  }

  /** Runs the calls that an earlier process accepted and left. They wait for as long as there is no invoker. */
  resume(invocations: Invocation[], signal: AbortSignal): void {
    for (const left of invocations) {
      const invocation = { ...left, ...this.#sender() };
      this.#follow(
        invocation,
        retryUntilAborted(() => this.place(invocation), signal),
      ).record.catch(() => {});
    }
  }

  #follow(invocation: Invocation, accepted: Promise<unknown>, onPart?: OnPart): Activation {
    const { activationId: id, timeoutMs } = invocation.facts;
    const reply = Promise.withResolvers<ActivationRecord>();
    this.#calls.set(id, { ...reply, onPart });
    accepted.catch(reply.reject);
    const patienceMs = (timeoutMs + this.#options.patience.callMs) * (invocation.retriesLeft + 1);
    const record = withDeadline(reply.promise, patienceMs, "the invoker's reply").finally(() => this.#calls.delete(id));
    // If this fails, the next start finds the record and does it.
    if (invocation.isKept) record.then(() => this.#options.outbox?.release(invocation)).catch(() => {});
    return { id, accepted, record };
  }

  /** Chooses the invoker for a call that is about to be made, and has it start a clone. */
  reserve(version: FunctionVersion): Reservation | undefined {
    const { id: versionId, size } = version;
    const { roster, bus } = this.#options;
    const ticket = roster.placement.place(placementRequestFor(versionId, version, size.memoryMb), performance.now());
    if (ticket) bus.toInvokers.publish(invokerTopic(ticket.invokerId), { type: "expect", versionId }).catch(() => {});
    return ticket && { ticket };
  }

  place(invocation: Invocation, reservation?: Reservation): Promise<void> {
    const { versionId, facts } = invocation;
    return this.#send(placementRequestFor(versionId, facts, facts.memoryMb), invocation, {}, reservation);
  }

  /** An invoker that misses it finds the change in the store later. */
  async tellAll(command: InvokerCommand): Promise<void> {
    const { bus, roster } = this.#options;
    await Promise.allSettled(roster.invokers.map(({ id }) => bus.toInvokers.publish(invokerTopic(id), command)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const subscription = this.#subscription;
    this.#subscription = undefined;
    await subscription?.[Symbol.asyncDispose]();
    for (const { reject } of [...this.#steps.values(), ...this.#calls.values()]) reject(stopped());
    for (const job of this.#jobs.values()) for (const { id } of this.#options.roster.invokers) job.noteLost(id);
  }

  #sender(): Pick<Invocation, "replyTo" | "api"> {
    return { replyTo: this.#replyTo, api: this.#options.api() };
  }

  /** Publishes before it first yields, if there is an invoker, so a call is ahead of any later `retire` of its version. */
  async #send(
    request: PlacementRequest,
    message: ToInvoker,
    note: { invokerId?: string } = {},
    reservation?: Reservation,
  ): Promise<void> {
    if (!this.#subscription) throw stopped();
    const { placement } = this.#options.roster;
    const reserved = reservation && placement.has(reservation.ticket.invokerId) ? reservation.ticket : undefined;
    const ticket = reserved ?? placement.place(request, performance.now()) ?? (await this.#awaitInvoker(request));
    note.invokerId = ticket.invokerId;
    let position: number | undefined;
    try {
      position = await this.#options.bus.toInvokers.publish(invokerTopic(ticket.invokerId), message);
    } finally {
      ticket.sent(position);
    }
  }

  async #awaitInvoker(request: PlacementRequest): Promise<Ticket> {
    const { roster } = this.#options;
    await once(roster, "ready", { signal: AbortSignal.timeout(FIRST_INVOKER_MS) }).catch(() => {});
    const ticket = roster.placement.place(request, performance.now());
    if (ticket) return ticket;
    throw new FwError("UNAVAILABLE", "No invoker is taking calls.", {
      remedy: "Start one with `fw serve --role invoker`.",
    });
  }

  #receive(message: ToController): void {
    if (message.type === "job") {
      this.#jobs.get(message.jobId)?.hear(message);
      return;
    }
    if (message.type === "part") {
      this.#calls.get(message.activationId)?.onPart?.(message);
      return;
    }
    if (message.type === "completed") {
      if (message.report) this.#options.roster.notePartial(message.report);
      const call = this.#calls.get(message.record.activationId);
      if (call) this.#options.onRecord(message.record);
      call?.resolve(message.record);
      return;
    }
    const step = this.#steps.get(message.versionId);
    if (message.type === "progress") step?.onProgress(message.stage, message.ms);
    else if (message.type === "step-done") step?.resolve(message.report);
    else step?.reject(FwError.fromFailure(message.failure));
  }
}

function placementRequestFor(
  versionId: string,
  { namespace, name }: Pick<FunctionVersion, "namespace" | "name">,
  memoryMb: number,
): PlacementRequest {
  return { versionId, key: `${namespace}/${name}`, memoryMb, isForTenant: namespace !== OPERATOR_NAMESPACE };
}

const stopped = (): FwError => new FwError("UNAVAILABLE", "The platform stopped before the work was done.");

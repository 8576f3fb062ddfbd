import { once } from "node:events";
import type { Bus } from "@fireworks/bus";
import {
  type ApiAddress,
  controllerTopic,
  type FunctionVersion,
  FwError,
  HEARTBEAT_MS,
  type Invocation,
  type InvokerCommand,
  invokerTopic,
  OPERATOR_NAMESPACE,
  type ToInvoker,
} from "@fireworks/core";
import type { PlacementRequest, Ticket } from "@fireworks/placement";
import type { Roster } from "./roster.ts";

/** A controller that has just started has not heard from the invokers yet, so work waits this long for the first. */
const FIRST_INVOKER_MS = 3 * HEARTBEAT_MS;

export interface DispatcherOptions {
  bus: Bus;
  roster: Roster;
  controllerId: string;
  /** Where guests reach the API. It is known only once the server listens. */
  api: () => ApiAddress;
}

/** An invoker that was chosen ahead of the message. If that invoker has left meanwhile, another is chosen. */
export type Reservation = Pick<Ticket, "invokerId" | "sent">;

/** For work that must go to one invoker, and so needs no placement. */
export const reservationOn = (invokerId: string): Reservation => ({ invokerId, sent: () => {} });

export const platformStopped = (): FwError =>
  new FwError("UNAVAILABLE", "The platform stopped before the work was done.");

/** Chooses the invoker that suits a piece of work, and publishes the work on that invoker's topic. */
export class Dispatcher {
  /** The topic on which invokers answer this controller. */
  readonly replyTo: string;
  readonly #options: DispatcherOptions;
  #isStopped = false;

  constructor(options: DispatcherOptions) {
    this.#options = options;
    this.replyTo = controllerTopic(options.controllerId);
  }

  /** The fields by which a message tells an invoker who has sent it. */
  get sender(): Pick<Invocation, "replyTo" | "api"> {
    return { replyTo: this.replyTo, api: this.#options.api() };
  }

  sendCall(invocation: Invocation, reservation?: Reservation): Promise<void> {
    const { versionId, facts } = invocation;
    return this.send(placementRequestFor(versionId, facts, facts.memoryMb), invocation, reservation);
  }

  /**
   * If there is an invoker, this publishes before its first `await`. A call is therefore on the topic ahead of any
   * later `retire` of its version. `onChosen` is told the invoker before the message leaves.
   */
  async send(
    request: PlacementRequest,
    message: ToInvoker,
    reservation?: Reservation,
    onChosen?: (invokerId: string) => void,
  ): Promise<void> {
    if (this.#isStopped) throw platformStopped();
    const { bus, roster } = this.#options;
    const reserved = reservation && roster.placement.has(reservation.invokerId) ? reservation : undefined;
    const ticket =
      reserved ?? roster.placement.place(request, performance.now()) ?? (await this.#awaitInvoker(request));
    onChosen?.(ticket.invokerId);
    let position: number | undefined;
    try {
      position = await bus.toInvokers.publish(invokerTopic(ticket.invokerId), message);
    } finally {
      ticket.sent(position);
    }
  }

  /** Chooses the invoker for a call that is about to be made, and has it start a clone. */
  reserve(version: FunctionVersion): Reservation | undefined {
    const request = placementRequestFor(version.id, version, version.size.memoryMb);
    const ticket = this.#options.roster.placement.place(request, performance.now());
    if (!ticket) return undefined;
    // This is only a hint. If it is lost, the call itself starts the clone.
    this.tell(ticket.invokerId, { type: "expect", versionId: version.id }).catch(() => {});
    return ticket;
  }

  tell(invokerId: string, command: InvokerCommand): Promise<unknown> {
    return this.#options.bus.toInvokers.publish(invokerTopic(invokerId), command);
  }

  /** This never fails, since an invoker that misses the command finds the change in the store later. */
  async tellAll(command: InvokerCommand): Promise<void> {
    await Promise.allSettled(this.#options.roster.invokers.map(({ id }) => this.tell(id, command)));
  }

  /** Refuses further calls and deploys, since their replies would not be heard. */
  stop(): void {
    this.#isStopped = true;
  }

  async #awaitInvoker(request: PlacementRequest): Promise<Ticket> {
    const { roster } = this.#options;
    // The wait rejects when its time is up, and the lines below then report that there is no invoker.
    await once(roster, "ready", { signal: AbortSignal.timeout(FIRST_INVOKER_MS) }).catch(() => {});
    const ticket = roster.placement.place(request, performance.now());
    if (ticket) return ticket;
    throw new FwError("UNAVAILABLE", "No invoker is taking calls.", {
      remedy: "Start one with `fw serve --role invoker`.",
    });
  }
}

export function placementRequestFor(
  versionId: string,
  { namespace, name }: Pick<FunctionVersion, "namespace" | "name">,
  memoryMb: number,
): PlacementRequest {
  return { versionId, key: `${namespace}/${name}`, memoryMb, isForTenant: namespace !== OPERATOR_NAMESPACE };
}

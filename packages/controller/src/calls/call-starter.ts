import {
  type ActivationRecord,
  type CallFacts,
  endingFor,
  FwError,
  inputForJson,
  type Limits,
  type Lineage,
  mergeObjectTexts,
  newTrace,
  type Outcome,
  parseExactJson,
  type StreamPart,
  type Style,
  type Trace,
  traceBelow,
} from "@fireworks/core";
import type { Catalog } from "../catalog.ts";
import { type Activation, type InvokerLink, type Reservation, reservationOn } from "../cluster/invoker-link.ts";
import { pairsAsJson, valueIn } from "../entities/schemas.ts";
import type { HeldBytes } from "../http/held-bytes.ts";
import { newActivationId, type OwnRecords, outcomeSince } from "./own-records.ts";
import type { Quotas } from "./quotas.ts";
import { stepsOf, type Target } from "./targets.ts";

export interface CallContext extends Lineage, Pick<CallFacts, "cause" | "causedBy" | "request"> {
  /** The namespace whose call it is, and so whose record. */
  caller: string;
  /** For a member of a job, which must go to the invoker that holds its clone. */
  member?: { invokerId: string; id: string; rank: number };
  /** Takes the parts of a response that is streamed. */
  onPart?: (part: StreamPart) => void;
  /** Nobody waits for it. Only such a call is retried. */
  isAsync?: boolean;
}

/** `parameters` are the bound ones, as the JSON text of an object. */
export type InputMaker = (style: Style, parameters: string, limits: Limits) => string;

export const fromJson =
  (json: string, sourceIp?: string): InputMaker =>
  (style, parameters, limits) =>
    inputForJson(style, parameters, json, limits, sourceIp);

export interface CallStarterOptions {
  link: InvokerLink;
  catalog: Catalog;
  quotas: Quotas;
  held: HeldBytes;
  records: OwnRecords;
  limits: Limits;
  runBuiltIn(name: string, parameters: unknown, caller: string): Promise<unknown>;
}

/** Starts calls: a function's on an invoker, a sequence's and a built-in action's here. */
export class CallStarter {
  readonly #options: CallStarterOptions;
  readonly #open = new Set<Promise<unknown>>();

  constructor(options: CallStarterOptions) {
    this.#options = options;
  }

  start(target: Target, makeInput: InputMaker, context: CallContext): Activation {
    const { quotas, held, limits } = this.#options;
    const { caller, depth, isAsync } = context;
    // Its caller would not hear of a later refusal.
    if (isAsync && quotas.openCalls(caller) >= limits.queueLength) {
      throw new FwError("OVERLOADED", `${limits.queueLength} calls are already waiting or running.`);
    }
    quotas.admit(caller, depth, "callsPerMinute");
    let release = (): void => {};
    const holding: InputMaker = (...given) => {
      const input = makeInput(...given);
      release = held.hold(caller, input.length);
      return input;
    };
    let activation: Activation;
    try {
      activation = this.#begin(target, holding, context);
    } catch (error) {
      release();
      throw error;
    }
    quotas.noteOpen(caller, 1);
    const ended: Promise<unknown> = Promise.allSettled([activation.accepted, activation.record]).then(() => {
      quotas.noteOpen(caller, -1);
      release();
      this.#open.delete(ended);
    });
    this.#open.add(ended);
    return activation;
  }

  /** Resolves when every call accepted so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#open);
  }

  #begin(target: Target, makeInput: InputMaker, context: CallContext, reservation?: Reservation): Activation {
    const { link, catalog, records, runBuiltIn, limits } = this.#options;
    const { caller, depth, member } = context;
    const facts = factsOf(target, context);
    const inherited = pairsAsJson(target.inherited);
    if (target.type === "function") {
      const { release, definition } = target.action;
      const input = makeInput(release.report.style, mergeObjectTexts(inherited, release.version.parameters), limits);
      const env: Record<string, string> = {
        ...(facts.owner && { __OW_NAMESPACE: caller }),
        ...(valueIn(target.annotations, "provide-api-key") ? { __OW_API_KEY: catalog.keyring.keyOf(caller) } : {}),
      };
      const retriesLeft = context.isAsync ? definition.options.retries : 0;
      return link.invoke(
        {
          facts,
          versionId: release.version.id,
          input,
          env,
          retriesLeft,
          depth,
          job: member && { id: member.id, rank: member.rank },
        },
        {
          reservation: member ? reservationOn(member.invokerId) : reservation,
          isAsync: context.isAsync,
          onPart: context.onPart,
        },
      );
    }

    const input = makeInput("openwhisk", inherited, limits);
    const steps = target.type === "sequence" && stepsOf(catalog, caller, target);
    const run = async (): Promise<Outcome> => {
      const start = Date.now();
      if (steps)
        return this.#runSteps(steps, input, {
          caller,
          depth,
          trace: traceBelow(facts.trace, facts.activationId),
          cause: facts.activationId,
          causedBy: "sequence",
        });
      try {
        return outcomeSince(start, {
          status: "success",
          result: JSON.stringify(
            await runBuiltIn(target.name, parseExactJson(input, "The JSON", limits.jsonDepth), caller),
          ),
        });
      } catch (thrown) {
        const error = FwError.from(thrown);
        const refusal = {
          status: "application error",
          result: JSON.stringify({ error: error.message, remedy: error.remedy }),
        } as const;
        return outcomeSince(start, error.blame === "user" ? refusal : endingFor(error));
      }
    };
    const accepted = records.begin(facts);
    return {
      id: facts.activationId,
      accepted,
      record: accepted.then(run).then((outcome) => records.write({ ...facts, ...outcome }, true)),
    };
  }

  /** Each step gets the last one's result. While it runs, the next step's clone is restored. */
  async #runSteps(steps: Target[], input: string, context: CallContext): Promise<Outcome> {
    const [start, logs] = [Date.now(), [] as string[]];
    let ending: Pick<Outcome, "status" | "result" | "failure"> = { status: "success", result: input };
    let duration = 0;
    let reservation: Reservation | undefined;
    for (const [index, step] of steps.entries()) {
      try {
        const { id, record } = this.#begin(step, fromJson(ending.result), context, reservation);
        reservation = this.#reserve(steps[index + 1], step);
        const { status, result, failure, ...times }: ActivationRecord = await record.finally(() => logs.push(id));
        duration += times.end - times.start;
        ending = { status, result, failure };
      } catch (error) {
        ending = endingFor(FwError.from(error));
      }
      if (ending.status !== "success") break;
    }
    if (ending.status !== "success") reservation?.ticket.sent();
    return outcomeSince(start, { ...ending, logs, duration });
  }

  #reserve(next: Target | undefined, current: Target): Reservation | undefined {
    if (next?.type !== "function") return undefined;
    const { version } = next.action.release;
    const getsThisClone = current.type === "function" && current.action === next.action && !version.fresh;
    return getsThisClone ? undefined : this.#options.link.reserve(version);
  }
}

function factsOf(
  target: Target,
  { caller, cause, causedBy, trace, request }: CallContext,
): CallFacts & { trace: Trace } {
  const activationId = newActivationId();
  const own = target.type === "function" ? target.action : undefined;
  return {
    activationId,
    trace: trace ?? newTrace(activationId),
    request,
    acceptedAt: Date.now(),
    attempts: 1,
    namespace: caller,
    owner: target.namespace === caller ? undefined : target.namespace,
    name: target.name,
    version: target.version,
    binding: target.binding,
    kind: own?.definition.kind ?? target.type,
    timeoutMs: own?.release.version.timeoutMs ?? 0,
    memoryMb: own?.release.version.size.memoryMb ?? 0,
    cause,
    causedBy,
  };
}

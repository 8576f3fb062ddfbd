import {
  type CallFacts,
  concurrencyOf,
  type Ending,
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
  withDeadline,
} from "@fireworks/core";
import type { Catalog } from "../catalog.ts";
import type { Activation, CallLink } from "../cluster/call-link.ts";
import { type Dispatcher, type Reservation, reservationOn } from "../cluster/dispatcher.ts";
import { pairsAsJson, valueIn } from "../entities/schemas.ts";
import type { HeldBytes } from "../http/held-bytes.ts";
import { newActivationId, type OwnRecords, outcomeSince } from "./own-records.ts";
import type { Quotas } from "./quotas.ts";
import { stepsOf, type Target } from "./targets.ts";

const RECORD_ON_ITS_WAY_MS = 5000;

export interface CallContext extends Lineage, Pick<CallFacts, "cause" | "causedBy" | "http" | "responseRules"> {
  /** The namespace whose call it is, and so whose record. */
  caller: string;
  /** For a member of a job, which must go to the invoker that holds its clone. */
  member?: { invokerId: string; id: string; rank: number };
  /** Whether its result answers a request to a function's URL, or is on the way to that, in a sequence. */
  isHttpTraffic?: boolean | undefined;
  /** For a web app's request, which waits at the switchboard. */
  streamKey?: string;
  /** Lambda's client context, as JSON. */
  clientContext?: string | undefined;
  /** Takes the parts of a response that is streamed. */
  onPart?: (part: StreamPart) => void;
  /** Nobody waits for it. Only such a call is retried. */
  isAsync?: boolean;
}

/** Makes a call's input once its target's style is known. `parameters` are the bound ones, as the JSON of an object. */
export type InputMaker = (style: Style, parameters: string, limits: Limits) => string;

export const fromJson =
  (json: string, sourceIp?: string): InputMaker =>
  (style, parameters, limits) =>
    inputForJson(style, parameters, json, limits, sourceIp);

type Facts = CallFacts & { trace: Trace };

export interface CallStarterOptions {
  calls: CallLink;
  dispatcher: Dispatcher;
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
  /** By activation id, the calls that their clients have seen the end of, and whose records have not come yet. */
  readonly #answered = new Map<string, Promise<unknown>>();

  constructor(options: CallStarterOptions) {
    this.#options = options;
  }

  start(target: Target, makeInput: InputMaker, context: CallContext): Activation {
    const { quotas, held, limits } = this.#options;
    const { caller, depth, isAsync } = context;
    // Nobody would hear if the invoker's queue refused an asynchronous call later, so it is refused here.
    if (isAsync && quotas.openCalls(caller) >= limits.queueLength) {
      throw new FwError("OVERLOADED", `${limits.queueLength} calls are already waiting or running.`);
    }
    quotas.admit(caller, depth, "callsPerMinute");
    // The input counts against the namespace from the moment that it is made until the call has ended.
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

  noteAnswered({ id, record }: Activation): void {
    const forget = (): boolean => this.#answered.delete(id);
    this.#answered.set(id, record.then(forget, forget));
  }

  /** A web app's response ends a moment before its call does. For any other id this resolves at once. */
  async recordOnItsWay(activationId: string): Promise<void> {
    const arrival = this.#answered.get(activationId);
    // The caller then looks for the record, and reports it missing.
    if (arrival) await withDeadline(arrival, RECORD_ON_ITS_WAY_MS, "a record").catch(() => {});
  }

  /** Resolves when every call accepted so far has ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#open);
  }

  #begin(target: Target, makeInput: InputMaker, context: CallContext, reservation?: Reservation): Activation {
    const facts = factsOf(target, context);
    const inherited = pairsAsJson(target.inherited);
    const { calls, catalog, limits } = this.#options;
    const { caller, depth, member, isAsync, onPart, streamKey, clientContext } = context;
    if (target.type !== "function") {
      return this.#beginHere(target, makeInput("openwhisk", inherited, limits), facts, context);
    }

    const { release, definition } = target.action;
    const parameters = mergeObjectTexts(inherited, release.version.parameters);
    const input = makeInput(release.report.style, parameters, limits);
    const env: Record<string, string> = {};
    if (facts.owner) env.__OW_NAMESPACE = caller;
    if (valueIn(target.annotations, "provide-api-key")) env.__OW_API_KEY = catalog.keyring.keyOf(caller);
    if (clientContext) env.FW_CLIENT_CONTEXT = clientContext;
    const invokeKey = release.version.invokeApi ? catalog.keyring.keyOf(caller) : undefined;
    // A retry goes to the live version, so a call of another one gets none.
    const isLive = catalog.find(release.version) === target.action;
    const retriesLeft = isAsync && isLive ? definition.options.retries : 0;
    const job = member && { id: member.id, rank: member.rank };
    const call = { facts, versionId: release.version.id, input, env, retriesLeft, depth, job, streamKey, invokeKey };
    return calls.invoke(call, { reservation: member ? reservationOn(member.invokerId) : reservation, isAsync, onPart });
  }

  /** Begins a sequence or a built-in action. The controller runs those itself, and so writes their records. */
  #beginHere(target: Target, input: string, facts: Facts, context: CallContext): Activation {
    const { caller, depth, isHttpTraffic } = context;
    const { catalog, records } = this.#options;
    // The steps are found first, so that a sequence with a missing one is refused and gets no record.
    const steps = target.type === "sequence" ? stepsOf(catalog, caller, target) : undefined;
    const run = (): Promise<Outcome> => {
      if (!steps) return this.#runBuiltIn(target.name, input, caller);
      const trace = traceBelow(facts.trace, facts.activationId);
      const cause = facts.activationId;
      return this.#runSteps(steps, input, { caller, depth, trace, cause, causedBy: "sequence", isHttpTraffic });
    };
    const accepted = records.begin(facts);
    const record = accepted.then(run).then((outcome) => records.write({ ...facts, ...outcome }, true));
    return { id: facts.activationId, accepted, record };
  }

  async #runBuiltIn(name: string, input: string, caller: string): Promise<Outcome> {
    const { runBuiltIn, limits } = this.#options;
    const start = Date.now();
    try {
      const result = await runBuiltIn(name, parseExactJson(input, "The JSON", limits.jsonDepth), caller);
      return outcomeSince(start, { status: "success", result: JSON.stringify(result) });
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.blame !== "user") return outcomeSince(start, endingFor(error));
      const result = JSON.stringify({ error: error.message, remedy: error.remedy });
      return outcomeSince(start, { status: "application error", result });
    }
  }

  /** Each step gets the last one's result. While it runs, the next step's clone is restored. */
  async #runSteps(steps: Target[], input: string, context: CallContext): Promise<Outcome> {
    const start = Date.now();
    /** As in OpenWhisk, the logs of a sequence are the ids of its steps' activations. */
    const logs: string[] = [];
    let ending: Ending = { status: "success", result: input };
    let duration = 0;
    let reservation: Reservation | undefined;
    for (const [index, step] of steps.entries()) {
      try {
        const activation = this.#begin(step, fromJson(ending.result), context, reservation);
        reservation = this.#reserve(steps[index + 1], step);
        logs.push(activation.id);
        const record = await activation.record;
        duration += record.end - record.start;
        const { status, result, failure, isErrorReturned } = record;
        ending = { status, result, failure, isErrorReturned };
      } catch (error) {
        ending = endingFor(FwError.from(error));
      }
      if (ending.status !== "success") break;
    }
    // The next step will not run, so the room that was reserved for it is given back.
    if (ending.status !== "success") reservation?.sent();
    return outcomeSince(start, { ...ending, logs, duration });
  }

  #reserve(next: Target | undefined, current: Target): Reservation | undefined {
    if (next?.type !== "function") return undefined;
    const { version } = next.action.release;
    const getsThisClone = current.type === "function" && current.action === next.action && !version.fresh;
    return getsThisClone ? undefined : this.#options.dispatcher.reserve(version);
  }
}

function factsOf(
  target: Target,
  { caller, cause, causedBy, trace, http, responseRules, isHttpTraffic }: CallContext,
): Facts {
  const activationId = newActivationId();
  const own = target.type === "function" ? target.action : undefined;
  return {
    activationId,
    trace: trace ?? newTrace(activationId),
    http,
    responseRules,
    omitsResult: isHttpTraffic && !own?.definition.options.recordBodies,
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
    concurrency: own && concurrencyOf(own.release.version, own.release.report),
    cause,
    causedBy,
  };
}

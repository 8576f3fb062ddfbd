import { setMaxListeners } from "node:events";
import {
  type ActivationRecord,
  type CallFacts,
  concurrencyOf,
  endingFor,
  FwError,
  inputForJson,
  inputShapeOf,
  type Limits,
  type Lineage,
  mergeObjectTexts,
  namespaceDeleted,
  newTrace,
  type Outcome,
  outcomeOfFault,
  retryUntilAborted,
  type StreamPart,
  type Style,
  stringifyOutline,
  type Trace,
  traceBelow,
  withDeadline,
} from "@fireworks/core";
import type { Catalog } from "../catalog.ts";
import type { Activation, CallLink } from "../cluster/call-link.ts";
import { type Dispatcher, type Reservation, reservationOn } from "../cluster/dispatcher.ts";
import { parseBuiltInsInput } from "../entities/outlines.ts";
import { pairsAsJson, valueIn } from "../entities/schemas.ts";
import type { HeldBytes } from "../http/held-bytes.ts";
import {
  activationIdFor,
  type LeftSequence,
  newActivationId,
  type OwnRecords,
  outcomeSince,
  type SequencePlan,
} from "./own-records.ts";
import type { Quotas } from "./quotas.ts";
import { isOutage, type SequenceProgress, SequenceRun } from "./sequence-run.ts";
import { askedNameOf, resolveTarget, stepsOf, type Target, withShare } from "./targets.ts";

const RECORD_ON_ITS_WAY_MS = 5000;

export interface CallContext
  extends Lineage,
    Pick<CallFacts, "cause" | "causedBy" | "http" | "responseRules" | "replayOf"> {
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
  /** Nobody waits for it. Only such a call is retried, and only such a sequence is stored. */
  isAsync?: boolean;
  /** For a call that may have been started before, and must run once: the id that it has each time. */
  fixedId?: string | undefined;
}

/** Makes a call's input once its target's style is known. `parameters` are the bound ones, as the JSON of an object. */
export type InputMaker = (style: Style, parameters: string, limits: Limits) => string;

export const fromJson =
  (json: string, sourceIp?: string): InputMaker =>
  (style, parameters, limits) =>
    inputForJson(style, parameters, json, limits, sourceIp);

export interface CallStarterOptions {
  calls: CallLink;
  dispatcher: Dispatcher;
  catalog: Catalog;
  quotas: Quotas;
  held: HeldBytes;
  records: OwnRecords;
  limits: Limits;
  /** For a call that comes with no trace. */
  beginTrace(traceId: string): Trace;
  runBuiltIn(name: string, parameters: unknown, caller: string): Promise<unknown>;
}

/** Starts calls: a function's on an invoker, a sequence's and a built-in action's here. */
export class CallStarter {
  readonly #options: CallStarterOptions;
  readonly #stopping = new AbortController();
  readonly #open = new Set<Promise<unknown>>();
  /** By activation id, the calls that their clients have seen the end of, and whose records have not come yet. */
  readonly #answered = new Map<string, Promise<unknown>>();

  constructor(options: CallStarterOptions) {
    this.#options = options;
    setMaxListeners(0, this.#stopping.signal);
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
    this.#countAsOpen(caller, [activation.accepted, activation.record]).then(release);
    return activation;
  }

  /** Goes on with a sequence that another process has left. */
  resume({ facts, plan }: LeftSequence): void {
    const { catalog, records } = this.#options;
    const { namespace: caller } = facts;
    const { firstInput = plan.input } = plan;
    const run = async (): Promise<Outcome> => {
      const steps = plan.steps.map((name) => resolveTarget(catalog, caller, name));
      return this.#runSteps({ ...plan, steps, firstInput }, facts, { caller, depth: plan.depth, isAsync: true });
    };
    const runOrFail = async (): Promise<Outcome> =>
      run().catch((error) => {
        if (isOutage(error)) throw error;
        return outcomeOfFault(facts, FwError.from(error));
      });
    const outcome = retryUntilAborted(runOrFail, this.#stopping.signal);
    this.#countAsOpen(caller, [outcome.then((ended) => records.write({ ...facts, ...ended }, true, firstInput))]);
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

  /** Resolves when every call accepted so far has ended. A stored sequence that cannot go on is left in the store. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await Promise.all(this.#open);
  }

  #countAsOpen(caller: string, work: Promise<unknown>[]): Promise<unknown> {
    const { quotas } = this.#options;
    quotas.noteOpen(caller, 1);
    const ended: Promise<unknown> = Promise.allSettled(work).then(() => {
      quotas.noteOpen(caller, -1);
      this.#open.delete(ended);
    });
    this.#open.add(ended);
    return ended;
  }

  #begin(asked: Target, makeInput: InputMaker, context: CallContext, reservation?: Reservation): Activation {
    // A job's clones have been started already, from one version.
    const target = context.member ? asked : withShare(this.#options.catalog, asked);
    const facts = factsOf(target, context, this.#options.beginTrace);
    const inherited = pairsAsJson(target.inherited);
    const { calls, catalog, limits } = this.#options;
    const { caller, depth, member, isAsync, onPart, streamKey, clientContext } = context;
    if (target.type !== "function") {
      if (target.type === "sequence" && isStored(context)) facts.inputShape = inputShapeOf("openwhisk", inherited);
      return this.#beginHere(target, makeInput("openwhisk", inherited, limits), facts, context);
    }

    const { release, definition } = target.action;
    const parameters = mergeObjectTexts(inherited, release.version.parameters);
    const input = makeInput(release.report.style, parameters, limits);
    if (isAsync) facts.inputShape = inputShapeOf(release.report.style, parameters);
    const env: Record<string, string> = {};
    if (facts.owner) env.__OW_NAMESPACE = caller;
    if (valueIn(target.annotations, "provide-api-key")) env.__OW_API_KEY = catalog.keyring.keyOf(caller);
    if (clientContext) env.FW_CLIENT_CONTEXT = clientContext;
    const invokeKey = release.version.invokeApi ? catalog.keyring.keyOf(caller) : undefined;
    // A retry goes to the live version, so a call that asked for another one gets none.
    const mayRetry = !target.isPinned || catalog.find(release.version)?.release.version.id === release.version.id;
    const retriesLeft = isAsync && mayRetry ? definition.options.retries : 0;
    const job = member && { id: member.id, rank: member.rank };
    const call = { facts, versionId: release.version.id, input, env, retriesLeft, depth, job, streamKey, invokeKey };
    if (context.fixedId) return calls.invokeOnce(call, reservation);
    return calls.invoke(call, { reservation: member ? reservationOn(member.invokerId) : reservation, isAsync, onPart });
  }

  /** Begins a sequence or a built-in action. The controller runs those itself, and so writes their records. */
  #beginHere(target: Target, input: string, facts: CallFacts, context: CallContext): Activation {
    const { caller, depth, fixedId } = context;
    const { catalog, records } = this.#options;
    // The steps are found first, so that a sequence with a missing one is refused and gets no record.
    const steps = target.type === "sequence" ? stepsOf(catalog, caller, target) : undefined;
    const progress = steps && { steps, input, logs: [], duration: 0 };
    const plan = progress && isStored(context) ? planOf(progress, depth) : undefined;
    const accept = async (): Promise<ActivationRecord | undefined> => {
      const earlier = fixedId ? await records.find(facts) : undefined;
      if (!earlier) await records.begin(facts, plan);
      return earlier;
    };
    const run = async (): Promise<ActivationRecord> => {
      const outcome = progress
        ? await this.#runSteps(progress, facts, context)
        : await this.#runBuiltIn(target.name, input, caller);
      return records.write({ ...facts, ...outcome }, true, input);
    };
    const accepted = accept();
    return { id: facts.activationId, accepted, record: accepted.then((earlier) => earlier ?? run()) };
  }

  async #runBuiltIn(name: string, input: string, caller: string): Promise<Outcome> {
    const { runBuiltIn, limits } = this.#options;
    const start = Date.now();
    try {
      const result = await runBuiltIn(name, await parseBuiltInsInput(input, limits.jsonDepth), caller);
      return outcomeSince(start, { status: "success", result: stringifyOutline(result) });
    } catch (thrown) {
      const error = FwError.from(thrown);
      if (error.blame !== "user") return outcomeSince(start, endingFor(error));
      const result = JSON.stringify({ error: error.message, remedy: error.remedy });
      return outcomeSince(start, { status: "application error", result });
    }
  }

  #runSteps(from: SequenceProgress, facts: CallFacts, context: CallContext): Promise<Outcome> {
    const { catalog, dispatcher, records } = this.#options;
    const { caller, depth, isHttpTraffic } = context;
    const { activationId: cause, acceptedAt } = facts;
    const trace = traceBelow(facts.trace ?? newTrace(cause), cause);
    const ofSteps: CallContext = { caller, depth, trace, cause, causedBy: "sequence", isHttpTraffic };
    const { firstInput = from.input } = from;
    const save = (progress: SequenceProgress): Promise<void> =>
      records.savePlan(facts, planOf({ ...progress, firstInput }, depth));
    const run = new SequenceRun({
      dispatcher,
      stored: isStored(context) ? { stopping: this.#stopping.signal, save } : undefined,
      beginStep: (step, index, json, reservation) => {
        if (catalog.predatesNamespace(facts)) throw namespaceDeleted();
        const fixedId = isStored(context) ? activationIdFor(cause, index) : undefined;
        return this.#begin(step, fromJson(json), { ...ofSteps, fixedId }, reservation);
      },
    });
    return run.run(from, acceptedAt);
  }
}

/** A sequence whose caller waits is not stored: that caller sees any failure, and each step is spared a write. */
const isStored = ({ isAsync, isHttpTraffic }: CallContext): boolean => isAsync === true && !isHttpTraffic;

function planOf({ steps, ...rest }: SequenceProgress, depth: number): SequencePlan {
  return { ...rest, steps: steps.map(askedNameOf), depth };
}

function factsOf(
  target: Target,
  { caller, cause, causedBy, trace, http, responseRules, isHttpTraffic, fixedId, replayOf }: CallContext,
  beginTrace: CallStarterOptions["beginTrace"],
): CallFacts {
  const activationId = fixedId ?? newActivationId();
  const own = target.type === "function" ? target.action : undefined;
  return {
    activationId,
    trace: trace ?? beginTrace(activationId),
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
    replayOf,
  };
}

import {
  ActivationStatus,
  type Ending,
  FwError,
  type Lineage,
  mergeObjectTexts,
  traceBelow,
  withMember,
} from "@fireworks/core";
import type { Catalog } from "../catalog.ts";
import { type Entities, type FullName, pairsAsJson, pathOf } from "../entities/schemas.ts";
import type { CallTracer } from "../tracing/call-tracer.ts";
import { type CallContext, type CallStarter, fromJson } from "./call-starter.ts";
import { activationIdFor, newActivationId, type OwnRecords, outcomeSince } from "./own-records.ts";
import type { Quotas } from "./quotas.ts";
import { isOutage } from "./sequence-run.ts";
import { resolveTarget } from "./targets.ts";

export interface TriggerServices {
  catalog: Catalog;
  quotas: Quotas;
  callStarter: CallStarter;
  records: OwnRecords;
  tracer: CallTracer;
}

export const rulesOf = (catalog: Catalog, trigger: FullName): Entities["rule"][] =>
  catalog.entities.list("rule", trigger.namespace).filter((rule) => rule.trigger.name === trigger.name);

export interface Firing extends Lineage {
  /** A JSON object. */
  payload: string;
  /** A JSON object that the actions see, and the firing's record does not. */
  extra?: string;
  /**
   * For a feed's event, which may be fired again, and then starts only what it has not started yet. Such a firing fails
   * if the platform cannot take one of its calls now, where any other notes that in its record.
   */
  fixedId?: string;
  /** For a feed's event that no action could take: why. The firing starts nothing, and is recorded as failed. */
  fault?: string | undefined;
}

/** A line of a firing's log, which says whether one rule's action was started. */
interface RuleOutcome {
  rule: string;
  action: string;
  statusCode: number;
  success: boolean;
  activationId?: string;
  error?: string;
}

/** Starts the action of each active rule, and returns the firing's id; with no such rule, nothing. */
export async function fireTrigger(
  services: TriggerServices,
  name: FullName,
  { payload, extra = "{}", fixedId, fault, depth, trace: given }: Firing,
): Promise<string | undefined> {
  const { catalog, quotas, records, tracer } = services;
  const trigger = catalog.entities.get("trigger", name);
  const caller = trigger.namespace;
  quotas.admit(caller, depth, "firesPerMinute");
  const rules = rulesOf(catalog, trigger).filter(({ status }) => status === "active");
  if (rules.length === 0) return undefined;

  const activationId = fixedId ?? newActivationId();
  const start = Date.now();
  const trace = given ?? tracer.beginTrace(activationId);
  const result = mergeObjectTexts(pairsAsJson(trigger.parameters), payload);
  const input = mergeObjectTexts(result, extra);
  const context: CallContext = {
    caller,
    depth,
    trace: traceBelow(trace, activationId),
    isAsync: true,
    cause: activationId,
    causedBy: "trigger",
  };
  const started = await Promise.all(
    (fault ? [] : rules).map((rule) =>
      startActionOf(services, rule, input, { ...context, fixedId: fixedId && activationIdFor(fixedId, rule.name) }),
    ),
  );
  const facts = {
    activationId,
    namespace: caller,
    name: trigger.name,
    version: trigger.version,
    kind: "trigger",
    trace,
  };
  // Nobody hears how a feed's firing went, so one that lost its event must be found among the failures.
  const error = fixedId && (fault ?? started.find(({ success }) => !success)?.error);
  const ending: Ending = error
    ? { status: "application error", result: withMember({ error }, "event", result) }
    : { status: "success", result };
  const outcome = outcomeSince(start, { ...ending, logs: started.map((line) => JSON.stringify(line)) });
  await records.write({ ...facts, timeoutMs: 0, memoryMb: 0, acceptedAt: start, attempts: 1, ...outcome }, false);
  return activationId;
}

async function startActionOf(
  { catalog, callStarter }: TriggerServices,
  rule: Entities["rule"],
  input: string,
  context: CallContext,
): Promise<RuleOutcome> {
  const names = { rule: pathOf(rule), action: pathOf(rule.action) };
  try {
    const target = resolveTarget(catalog, context.caller, rule.action);
    const { id, accepted } = callStarter.start(target, fromJson(input), context);
    await accepted;
    return { ...names, statusCode: 0, success: true, activationId: id };
  } catch (thrown) {
    const { blame, message, code } = FwError.from(thrown);
    if (context.fixedId && (isOutage(thrown) || code === "OVERLOADED")) throw thrown;
    const status = blame === "user" ? "application error" : "whisk internal error";
    const statusCode = ActivationStatus.options.indexOf(status);
    return { ...names, statusCode, success: false, error: message };
  }
}

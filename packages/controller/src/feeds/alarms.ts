import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ACCOUNT_ID, FwError, stringifyOutline, USUAL_REGION } from "@fireworks/core";
import { parseCron } from "@fireworks/core/cron";
import { z } from "zod";
import { numeric } from "../entities/schemas.ts";
import { validate } from "../validation.ts";
import type { FeedSource } from "./source.ts";

/** The clock is looked at again this often, in case it has been set. */
const LONGEST_SLEEP_MS = 30_000;

const Instant = numeric(z.number().or(z.string()))
  .transform((given) => new Date(given).getTime())
  .refine(Number.isFinite, "must be epoch milliseconds or an ISO 8601 date");
const Span = z.object({ startDate: Instant.optional(), stopDate: Instant.optional() });

/** Each returns the first time to fire after `time`, if there is one. */
type Schedule = (time: number) => number | undefined;

function cronSchedule(config: unknown): Schedule {
  const Cron = z.object({ cron: z.string().max(256), timezone: z.string().default("UTC") });
  const { cron, timezone } = validate(Cron, config, "The alarm");
  return parseCron(cron, timezone);
}

function intervalSchedule(config: unknown, createdAt: number): Schedule {
  const Interval = Span.extend({ minutes: numeric(z.coerce.number().int().min(1)) });
  const { minutes, startDate = createdAt } = validate(Interval, config, "The alarm");
  const ms = minutes * 60_000;
  return (time) => startDate + (Math.floor((time - startDate) / ms) + 1) * ms;
}

function onceSchedule(config: unknown): Schedule {
  const { date } = validate(z.object({ date: Instant }), config, "The alarm");
  return (time) => (time < date ? date : undefined);
}

/** What EventBridge sends for a schedule that has no input of its own. */
function scheduledEvent(rule: string, due: number): object {
  return {
    version: "0",
    id: randomUUID(),
    "detail-type": "Scheduled Event",
    source: "aws.events",
    account: ACCOUNT_ID,
    time: new Date(due).toISOString().replace(/\.\d+/, ""),
    region: USUAL_REGION,
    resources: [`arn:aws:events:${USUAL_REGION}:${ACCOUNT_ID}:rule/${rule}`],
    detail: {},
  };
}

function alarm(scheduleOf: (config: unknown, createdAt: number) => Schedule): FeedSource {
  function bounded(config: unknown, createdAt: number): Schedule {
    const { startDate = 0, stopDate = Number.POSITIVE_INFINITY } = validate(Span, config, "The alarm");
    const schedule = scheduleOf(config, createdAt);
    return (time) => {
      const next = schedule(Math.max(time, startDate - 1));
      return next !== undefined && next <= stopDate ? next : undefined;
    };
  }
  return {
    async start({ config, updated }) {
      const next = bounded(config, updated);
      if (next(updated) === undefined) {
        throw new FwError("BAD_REQUEST", "The alarm would never fire: its time has passed.");
      }
      return String(updated);
    },
    async *events({ config, updated }, cursor, { signal }) {
      const next = bounded(config, updated);
      const { trigger_payload: given = {}, eventBridgeRule: rule } = config;
      const payload = stringifyOutline(given).startsWith("{") ? given : { payload: given };
      for (let due = next(Number(cursor)); due !== undefined; due = next(Math.max(due, Date.now()))) {
        while (Date.now() < due) await sleep(Math.min(due - Date.now(), LONGEST_SLEEP_MS), undefined, { signal });
        // All the times that were missed while no controller ran fire as one.
        const event = typeof rule === "string" ? scheduledEvent(rule, due) : payload;
        yield { key: String(due), payload: event, cursor: String(Date.now()) };
      }
    },
  };
}

export const ALARMS = { alarm: alarm(cronSchedule), interval: alarm(intervalSchedule), once: alarm(onceSchedule) };

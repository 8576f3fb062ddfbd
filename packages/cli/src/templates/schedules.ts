/** EventBridge's `rate(...)` and `cron(...)`, as the platform's alarms. */
import { parseCron } from "@fireworks/core/cron";
import type { Feed } from "../triggers.ts";
import type { Field } from "./field.ts";

const UNIT_MINUTES: Record<string, number> = { minute: 1, hour: 60, day: 1440 };

export interface Schedule {
  /** For the event that it sends. */
  name: string;
  expression: Field;
  timezone: Field | undefined;
  /** JSON, or the value itself. With none, the function gets a Scheduled Event. */
  input: Field | undefined;
}

export function feedOf({ name, expression, timezone, input }: Schedule): Feed {
  const payload = input ? { trigger_payload: inputOf(input) } : { eventBridgeRule: name };
  const text = expression.text().trim();
  const [, count, unit = ""] = /^rate\(\s*([1-9]\d{0,6})\s+(minute|hour|day)s?\s*\)$/i.exec(text) ?? [];
  if (count) {
    const minutes = Number(count) * (UNIT_MINUTES[unit.toLowerCase()] ?? 1);
    return { action: "alarms/interval", parameters: { minutes, ...payload } };
  }
  const zone = timezone?.text() ?? "UTC";
  return {
    action: "alarms/alarm",
    parameters: { cron: expression.as((given) => cronOf(given, zone)), timezone: zone, ...payload },
  };
}

export function cronOf(expression: string, timezone: string): string {
  const fields = /^\s*cron\((.*)\)\s*$/i.exec(expression)?.[1]?.trim().split(/\s+/) ?? [];
  const [minute, hour, day = "", month, weekday = "", year] = fields;
  if (fields.length !== 6) throw new Error("A schedule must be rate(N UNIT), or cron(...) with six fields.");
  if (year !== "*") throw new Error("A schedule here runs in every year, so its last field must be *.");
  // EventBridge counts the days of the week from 1, and cron from 0. What follows a slash or a hash is no day.
  const fromZero = weekday.replace(/(?<![/#\d])\d+/g, (number) => String(Number(number) - 1)).replace(/^L$/i, "6");
  const cron = [minute, hour, day, month, fromZero].join(" ").replaceAll("?", "*");
  parseCron(cron, timezone);
  return cron;
}

function inputOf(input: Field): unknown {
  const value = input.isText ? input.as(JSON.parse) : input.toJson();
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  if (!isObject) throw input.mistake("A schedule's input must be a JSON object.");
  return value;
}

/** A function's settings by the names of their flags: to show them, to say what a deploy changes, and to change a few. */
import { FwError, stringifyOutline } from "@fireworks/core";
import { z } from "zod";
import { ActionBody, type ActionDefinition, type ActionUpdate, DeployOptions } from "./action-definition.ts";
import type { Action } from "./catalog.ts";
import { mergePairs, valueIn } from "./entities/schemas.ts";
import { validate } from "./validation.ts";

type Options = ActionDefinition["options"];

/** For each flag that stands for one field of `options`. */
const OPTIONS = {
  style: "style",
  warmup: "warmup",
  "warmup-network": "warmupNetwork",
  jit: "jit",
  fresh: "fresh",
  spares: "spares",
  restore: "restore",
  layer: "layers",
  cpus: "cpus",
  disk: "diskMb",
  "max-clones": "maxClones",
  retries: "retries",
  secret: "secrets",
  public: "public",
  "record-bodies": "recordBodies",
  event: "event",
  route: "routes",
  "invoke-api": "invokeApi",
  allow: "allow",
  domain: "domains",
} satisfies Record<string, keyof Options>;
const LIMIT_NAMES = ["timeout", "memory", "concurrency"];
const USUAL_OPTIONS = DeployOptions.parse({});
/** Their values may be private, and a deploy's output often goes to a log that many can read. */
const PRIVATE = /^(?:env\.|param\.|warmup$)/;
const MOST_CHANGES_SHOWN = 100;

/** Each as its flag would take it. A setting that has its default is left out, except for the memory and the timeout. */
export function settingsOf({ main, code, limits, options, parameters }: ActionDefinition): Map<string, string> {
  const { build } = options;
  const values = new Map<string, unknown>([
    ["handler", main],
    ["entry", code.format === "zip" ? code.fileName : undefined],
    ["build", build?.command],
    ["apt", build?.apt],
    ["build-secret", build?.secrets],
    ["memory", limits.memory],
    ["timeout", limits.timeout / 1000],
    ["concurrency", limits.concurrency],
  ]);
  for (const [flag, field] of Object.entries(OPTIONS)) {
    if (options[field] !== USUAL_OPTIONS[field]) values.set(flag, options[field]);
  }
  const samples = options.warmup?.map((sample) => stringifyOutline(sample));
  values.set("warmup", samples?.length === 0 ? false : samples);
  values.set(
    "secret",
    options.secrets.map(({ name, atLoad }) => (atLoad ? `${name}:load` : name)),
  );
  values.set(
    "route",
    options.routes?.map(({ key }) => key),
  );

  const settings = new Map<string, string>();
  for (const [name, value] of values) {
    const text = Array.isArray(value) ? value.join(", ") : String(value ?? "");
    if (text !== "") settings.set(name, text);
  }
  for (const [name, value] of Object.entries(options.env)) settings.set(`env.${name}`, value);
  for (const { key, value } of parameters) settings.set(`param.${key}`, stringifyOutline(value));
  return settings;
}

/** A line for each setting that differs. */
export function describeChanges(old: ActionDefinition, next: ActionDefinition): string[] {
  const before = settingsOf(old);
  const after = settingsOf(next);
  const lines: string[] = [];
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const from = before.get(name);
    const to = after.get(name);
    if (from === to) continue;
    const shown = (value: string | undefined): string => (PRIVATE.test(name) ? "" : ` (${value})`);
    if (to === undefined) lines.push(`${name} is dropped${shown(`it was ${from}`)}`);
    else if (from === undefined) lines.push(`${name} is set${shown(to)}`);
    else lines.push(`${name} changes${shown(`from ${from} to ${to}`)}`);
  }
  const more = lines.length - MOST_CHANGES_SHOWN;
  return more > 0 ? [...lines.slice(0, MOST_CHANGES_SHOWN), `and ${more} more`] : lines;
}

/** The body of `POST /settings/NAME`. */
export const SettingsChange = z.strictObject({
  /** These are laid over the old ones. */
  parameters: ActionBody.shape.parameters,
  limits: ActionBody.shape.limits,
  /** Each that is given replaces the old, except that `env` is laid over it. */
  options: z
    .looseObject({ env: DeployOptions.shape.env.optional(), build: z.never("needs a deploy").optional() })
    .default({}),
  /** The settings that go back to their defaults, by the names that `settingsOf` gives them. */
  unset: z.array(z.string()).default([]),
});
export type SettingsChange = z.input<typeof SettingsChange>;

const unknownSetting = (name: string): FwError =>
  new FwError("BAD_REQUEST", `There is no setting "${name}" that could be unset.`, {
    remedy: "`fw config NAME` lists them. Those of the entry and the build need a deploy.",
  });

export function updateFor(live: ActionDefinition, change: z.output<typeof SettingsChange>): ActionUpdate {
  const options: Record<string, unknown> = { ...live.options };
  const env = new Map(Object.entries(live.options.env));
  const parameters = new Map(live.parameters.map((parameter) => [parameter.key, parameter]));
  const limits: Record<string, null> = {};
  for (const name of change.unset) {
    const [group, key = ""] = name.split(/\.(.*)/s);
    if (Object.hasOwn(OPTIONS, name)) delete options[OPTIONS[name as keyof typeof OPTIONS]];
    else if (LIMIT_NAMES.includes(name)) limits[name] = null;
    else if (group === "env" && env.has(key)) env.delete(key);
    else if (group === "param" && parameters.has(key)) parameters.delete(key);
    else throw unknownSetting(name);
  }
  const merged = { ...options, ...change.options, env: { ...Object.fromEntries(env), ...change.options.env } };
  return {
    parameters: mergePairs([...parameters.values()], change.parameters ?? []),
    limits: { ...limits, ...change.limits },
    options: validate(DeployOptions, merged, "The settings"),
  };
}

/** What decides who may call a version, and how a request becomes its input. */
function interfaceOf({ release, definition }: Action): Record<string, unknown> {
  const { options, annotations, parameters } = definition;
  const isFinal = valueIn(annotations, "final") === true;
  return {
    style: release.report.style,
    public: options.public,
    route: options.routes ?? [],
    event: options.event,
    domain: options.domains ?? [],
    "record-bodies": options.recordBodies ?? false,
    annotations: annotations
      .filter(({ key }) => key !== "exec")
      .toSorted((one, other) => one.key.localeCompare(other.key)),
    "final parameters": isFinal && parameters.map(({ key }) => key).toSorted(),
  };
}

/** A request is admitted as the live version's, before the version that takes it is drawn. */
export function requireSameInterface(live: Action, other: Action): void {
  const ofOther = interfaceOf(other);
  const differs = ([name, value]: [string, unknown]): boolean =>
    stringifyOutline([value]) !== stringifyOutline([ofOther[name]]);
  const differences = Object.entries(interfaceOf(live)).filter(differs);
  if (differences.length === 0) return;
  const names = differences.map(([name]) => name).join(", ");
  throw new FwError("CONFLICT", `Versions that share calls must be called alike, and these differ in: ${names}.`, {
    remedy: "Promote it without --weight.",
  });
}

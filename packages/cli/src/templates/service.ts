/** What SAM's and Serverless's templates have in common, once their functions have been found. */
import { dirname, isAbsolute, join } from "node:path";
import {
  Cors,
  DEFAULTS,
  LIMITS,
  type Route,
  type Runtime,
  routeKeyOf,
  USUAL_REGION,
  VariableName,
} from "@fireworks/core";
import { z } from "zod";
import { functionName } from "../flag-values.ts";
import type { FunctionPlan } from "../project/deploy.ts";
import type { FunctionFlags } from "../project/function-flags.ts";
import type { LambdaLayer } from "../source/lambda-layers.ts";
import type { Feed } from "../triggers.ts";
import type { Field } from "./field.ts";

/** As on Lambda. */
const USUAL_RETRIES = 2;

/** What a function's part of a template says. */
export interface Declared {
  name: string;
  runtime: Runtime;
  /** Where its code is, or with `inlineCode` the template. */
  path: string;
  inlineCode?: string | undefined;
  handler: string;
  isWebApp?: boolean;
  memory: Field | number;
  timeout: Field | number;
  retries: Field | undefined;
  maxClones: Field | undefined;
  /** Mappings of variables, of which a later one wins. */
  environments: (Field | undefined)[];
  /** Whatever grants it permissions. */
  permissions: (Field | undefined)[];
  layers: LambdaLayer[];
  routes: Route[];
  schedules: Feed[];
}

/** One reading of a template. */
export class Service {
  readonly file: string;
  /** From --value. */
  readonly values: Map<string, string>;
  /** From the command line. They hold for every function. */
  readonly flags: FunctionFlags;
  readonly functions: FunctionPlan[] = [];
  readonly #givenVariables: Set<string>;
  /** By kind, the names of what is not deployed. */
  readonly #passedOver = new Map<string, Set<string>>();
  readonly #keyed = new Set<string>();

  constructor(file: string, values: Map<string, string>, flags: FunctionFlags, givenVariables: string[]) {
    this.file = file;
    this.values = values;
    this.flags = flags;
    this.#givenVariables = new Set(givenVariables);
  }

  get notes(): string[] {
    const kinds = [...this.#passedOver].map(([kind, names]) => `${kind} (${[...names].join(", ")})`);
    const notes = kinds.length > 0 ? [`Passed over: ${kinds.join("; ")}.`] : [];
    if (this.#keyed.size > 0)
      notes.push(`No authorizer runs here, so these need the key: ${[...this.#keyed].join(", ")}.`);
    return notes;
  }

  passOver(kind: string, name: string): void {
    this.#passedOver.set(kind, (this.#passedOver.get(kind) ?? new Set()).add(name));
  }

  near(path: string): string {
    const inPosixForm = path.replaceAll("\\", "/");
    return isAbsolute(inPosixForm) ? inPosixForm : join(dirname(this.file), inPosixForm);
  }

  /** `text` is the route, which `at` gave. One that `isGuarded` in the cloud is closed to the public here. */
  route(at: Field, text: string, isGuarded: boolean, details: Omit<Route, "key" | "public">): Route {
    let key: string;
    try {
      key = routeKeyOf(text);
    } catch (error) {
      throw at.mistake((error as Error).message);
    }
    if (isGuarded) this.#keyed.add(details.api ? key : "a function URL");
    return { key, ...details, public: !isGuarded };
  }

  /** `at` is the function's part of the template. */
  add(at: Field, stack: { name: string; region: string }, declared: Declared): void {
    const { name, runtime, path, inlineCode, layers, routes, schedules } = declared;
    if (this.functions.some(({ flags }) => flags.name === name)) throw at.mistake(`Two functions are named ${name}.`);
    try {
      functionName(name);
    } catch (error) {
      throw at.mistake(`${name}: ${(error as Error).message}`);
    }
    const { env: givenEnv = [], name: _, ...given } = this.flags;
    const needsRegion = stack.region !== USUAL_REGION && !this.#givenVariables.has("AWS_REGION");
    const region: [string, string][] = needsRegion ? [["AWS_REGION", stack.region]] : [];
    const flags: FunctionFlags = {
      name,
      runtime,
      style: declared.isWebApp ? "http" : "lambda",
      handler: declared.handler,
      // Neither tool runs a package's `build` script.
      build: false,
      // A guest's memory holds its kernel too, so Lambda's smallest sizes would leave the function less than it had.
      memory: Math.max(within(declared.memory, 128, LIMITS.memoryMb.max), DEFAULTS.memoryMb[runtime]),
      timeout: within(declared.timeout, 1, LIMITS.timeoutMs.max / 1000) * 1000,
      retries: within(declared.retries ?? USUAL_RETRIES, 0, LIMITS.retries),
      ...(declared.maxClones && { maxClones: within(declared.maxClones, 1, Number.MAX_SAFE_INTEGER) }),
      ...given,
      env: [...region, ...this.#variables(declared.environments), ...givenEnv],
    };
    const hasOwnCredentials = [...this.#givenVariables, ...(flags.env ?? []).map(([key]) => key)].includes(
      "AWS_ACCESS_KEY_ID",
    );
    if (!hasOwnCredentials && declared.permissions.some((field) => field && grantsInvoking(field.raw)))
      flags.invokeApi = true;
    this.functions.push({ path, flags, service: { name: stack.name, inlineCode, layers, routes, schedules } });
  }

  /** One that the command line gives is not worked out, so --env and --secret can stand in for a value of the cloud's. */
  #variables(environments: (Field | undefined)[]): [string, string][] {
    const owners = new Map(environments.flatMap((field) => field?.keys().map((name) => [name, field] as const) ?? []));
    return [...owners].flatMap(([name, owner]): [string, string][] => {
      const value = this.#givenVariables.has(name) ? undefined : owner.get(name);
      if (!value) return [];
      if (!VariableName.safeParse(name).success) throw value.mistake(`${name} is no name for a variable.`);
      return [[name, value.text()]];
    });
  }
}

function within(given: Field | number, least: number, most: number): number {
  if (typeof given === "number") return given;
  const value = given.integer();
  if (value < least || value > most) throw given.mistake(`This must be from ${least} to ${most}.`);
  return value;
}

/** Looks at a policy as it is written, since its resources are the cloud's and need not be worked out. */
function grantsInvoking(policy: Field["raw"], seen = new Set<Field["raw"]>()): boolean {
  if (seen.has(policy)) return false;
  seen.add(policy);
  const { value } = policy;
  if (typeof value === "string") return /^(?:lambda:(?:InvokeFunction|Invoke\*|\*)|AWSLambdaRole)$/.test(value);
  if (value instanceof Map && value.get("Effect")?.value === "Deny") return false;
  if (value instanceof Map && value.has("LambdaInvokePolicy")) return true;
  return [...(value?.values() ?? [])].some((member) => grantsInvoking(member, seen));
}

/** Nothing for a language that does not run here. */
export function runtimeNamed(name: string): Runtime | undefined {
  if (/^nodejs/i.test(name)) return "nodejs";
  return /^python/i.test(name) ? "python" : undefined;
}

export function checkedCors(at: Field, settings: z.input<typeof Cors>): Cors {
  const { data, error } = Cors.safeParse(settings);
  if (error) throw at.mistake(`These are no settings for CORS: ${z.prettifyError(error)}`);
  return data;
}

/** A list of texts, each of which may itself be a list with commas, and in the quotes that a REST API wants. */
export function wordsIn(field: Field | undefined): string[] | undefined {
  const texts = field?.items().map((item) => item.text().replace(/^'(.*)'$/s, "$1"));
  return texts?.flatMap((text) => text.split(",").map((word) => word.trim())).filter(Boolean);
}

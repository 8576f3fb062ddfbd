import {
  AllowText,
  EntityName,
  FwError,
  isSpelledNumber,
  type KeyScope,
  LIMITS,
  stringifyOutline,
} from "@fireworks/core";
import type { Rollout } from "@fireworks/store";
import { z } from "zod";

/** `parseOutline` turns a number such as 256.0 into an opaque object. For a field of the API, this gives its value. */
export const numeric = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess(
    (value: z.input<Schema>) => (isSpelledNumber(value) ? JSON.parse(JSON.stringify(value)) : value),
    schema,
  );

export const Pair = z.object({ key: z.string(), value: z.unknown().default(null) });
export type Pair = z.infer<typeof Pair>;

export const SemanticVersion = z.string().regex(/^\d{1,9}\.\d{1,9}\.\d{1,9}$/, "must look like 1.2.3");

/** `NAME` or `PACKAGE/NAME`. */
export const FunctionName = z.string().refine((name) => {
  const parts = name.split("/");
  return parts.length <= 2 && parts.every((part) => EntityName.safeParse(part).success);
}, "must be the name of a function");

/** What the body of every PUT may hold. */
export const CommonBody = z.object({
  parameters: z.array(Pair).optional(),
  annotations: z.array(Pair).optional(),
  version: SemanticVersion.optional(),
  publish: z.boolean().optional(),
});

/** `name` is `name` or `package/name`. */
export interface FullName {
  namespace: string;
  name: string;
}

export interface Common extends FullName {
  version: string;
  publish: boolean;
  parameters: Pair[];
  annotations: Pair[];
  updated: number;
}

/** `localhost` and addresses stay the platform's, so that its API cannot be routed away. */
export const Domain = z
  .string()
  .toLowerCase()
  .max(253)
  .regex(/^(?:[a-z0-9](?:[a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*$/, "must be a host name with a dot in it, in ASCII");

const positive = (usual: number) => numeric(z.int().min(1).max(10_000_000)).default(usual);

/** What the operator grants a namespace. Each controller counts for itself. */
export const Grants = z.strictObject({
  concurrent: positive(10_000),
  callsPerMinute: positive(600_000),
  firesPerMinute: positive(60_000),
  sequenceSteps: numeric(z.int().min(1).max(10_000)).default(500),
  allow: z.array(AllowText).max(LIMITS.allowRules).default([]),
  domains: z.array(Domain).max(LIMITS.domains).default([]),
});
export type Grants = z.infer<typeof Grants>;

export interface Entities {
  package: Common & { binding?: FullName | undefined };
  sequence: Common & { components: FullName[] };
  trigger: Common;
  rule: Common & { trigger: FullName; action: FullName; status: "active" | "inactive" };
  /** Named as its trigger is. `source` is the built-in action that made it. */
  feed: FullName & {
    id: string;
    /** The feed that this one continues, whose events it must not repeat. */
    keysFrom?: string;
    source: string;
    config: Record<string, unknown>;
    updated: number;
  };
  /** Named by its id. `sealed` is the whole key, encrypted, since a signature can be checked only with the secret. */
  key: FullName & { scope: KeyScope; function?: string | undefined; sealed: string; created: number };
  /** Named as its function is. */
  rollout: Rollout;
  /** Its name is empty. `createdAt` is the namespace's, and one that data format 1 made has none. */
  grants: FullName & Grants & { createdAt?: number | undefined };
}
export type Kind = keyof Entities;

export const pathOf = ({ namespace, name }: FullName): string => `${namespace}/${name}`;

/** Reads `/NAMESPACE[/PACKAGE]/NAME`, `NAMESPACE/PACKAGE/NAME` or `[PACKAGE/]NAME`. `_` is the caller's namespace. */
export function parseFullName(text: string, caller: string): FullName {
  const parts = text.replace(/^\//, "").split("/");
  const namespace = text.startsWith("/") || parts.length === 3 ? parts.shift() : "_";
  if (!namespace || parts.length === 0 || parts.length > 2 || parts.includes("")) {
    throw new FwError("BAD_REQUEST", `"${text}" is not a name of the form /NAMESPACE[/PACKAGE]/NAME.`);
  }
  return { namespace: namespace === "_" ? caller : namespace, name: parts.join("/") };
}

/** As OpenWhisk shows a name: the package goes with the namespace. */
export function shownName({ namespace, name }: FullName): FullName {
  const slash = name.indexOf("/");
  return slash < 0
    ? { namespace, name }
    : { namespace: `${namespace}/${name.slice(0, slash)}`, name: name.slice(slash + 1) };
}

export const packageOf = ({ namespace, name }: FullName): FullName | undefined =>
  name.includes("/") ? { namespace, name: name.slice(0, name.indexOf("/")) } : undefined;

export const valueIn = (pairs: Pair[], key: string): unknown => pairs.findLast((pair) => pair.key === key)?.value;

/** A later pair replaces an earlier one of the same key. */
export const mergePairs = (...lists: Pair[][]): Pair[] => [
  ...new Map(lists.flat().map((pair) => [pair.key, pair])).values(),
];

export const pairsAsJson = (pairs: Pair[]): string =>
  stringifyOutline(Object.fromEntries(pairs.map(({ key, value }) => [key, value])));

export const nextPatch = (version: string): string => version.replace(/\d+$/, (patch) => String(Number(patch) + 1));

/** What a PUT leaves out is kept, and the version counts up. */
export function updateCommon(name: FullName, body: z.infer<typeof CommonBody>, old: Common | undefined): Common {
  return {
    ...name,
    version: body.version ?? nextPatch(old?.version ?? "0.0.0"),
    publish: body.publish ?? old?.publish ?? false,
    parameters: body.parameters ?? old?.parameters ?? [],
    annotations: body.annotations ?? old?.annotations ?? [],
    updated: Date.now(),
  };
}

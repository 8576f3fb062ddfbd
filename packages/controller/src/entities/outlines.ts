/** Which parts of a definition are the user's own values. json-outline.ts says why those stay text. */
import { FwError, isJsonObject, type JsonPath, LIMITS, parseOutline } from "@fireworks/core";

const UNLIMITED = Number.POSITIVE_INFINITY;

/** Of what a built-in action is given, it looks into no array or object but this one. */
const isBuiltInsValue = (path: JsonPath): boolean => path.length > 0 && path[0] !== "query_params";

function isUsersValue(path: JsonPath): boolean {
  const [field, second, third] = path;
  if (field === "config") return isBuiltInsValue(path.slice(1));
  if (field === "options") return second === "warmup" && third !== undefined;
  return (field === "parameters" || field === "annotations") && third === "value";
}

export async function parseDefinition(json: string, maxDepth: number): Promise<Record<string, unknown>> {
  const rules = { what: "The body", maxDepth, maxValues: LIMITS.definitionFields, staysText: isUsersValue };
  const value = await parseOutline(json.trim() || "{}", rules);
  if (!isJsonObject(value)) throw new FwError("BAD_REQUEST", "The body must be a JSON object.");
  return value;
}

/** For what was accepted earlier, perhaps under higher limits. */
export const parseStoredDefinition = (json: string): Promise<unknown> =>
  parseOutline(json, { what: "The stored JSON", maxDepth: UNLIMITED, maxValues: UNLIMITED, staysText: isUsersValue });

export const parseBuiltInsInput = (json: string, maxDepth: number): Promise<unknown> =>
  parseOutline(json, { what: "The JSON", maxDepth, maxValues: LIMITS.definitionFields, staysText: isBuiltInsValue });

/** Whether a function's result describes an HTTP response, which each kind of caller decides by rules of its own. */
import { z } from "zod";
import { isObjectText, stringIn } from "./json-text.ts";
import { among, membersOf } from "./json-walk.ts";

/** `url` is a Lambda-style function's by default. `v1` and `v2` are API Gateway's. */
export const ResponseRules = z.enum(["openwhisk", "url", "v1", "v2"]);
export type ResponseRules = z.infer<typeof ResponseRules>;

/** The last is the agent's own, for a response that it has streamed. */
const REST_FIELDS = ["statusCode", "headers", "multiValueHeaders", "body", "isBase64Encoded", "streamedBytes"];

const isResponseField = among(...REST_FIELDS, "cookies");
const SHOWN_CHARS = 100;

export interface DescribedResponse {
  statusCode: number;
  /** Each as JSON text, since a body may be too large to parse while other callers wait. */
  fields: Map<string, string>;
}

/** Returns nothing if the result is only a body. Throws if it should describe a response, and does not. */
export async function describedResponse(result: string, rules: ResponseRules): Promise<DescribedResponse | undefined> {
  if (rules !== "v1" && !result.includes('"statusCode"')) return undefined;
  const fields = await (rules === "v1" ? fieldsOfRestResponse(result) : membersOf(result, isResponseField));

  const given = fields.get("statusCode") ?? "null";
  if (rules === "v1" && given === "null") return { statusCode: 200, fields };
  const digits = rules === "openwhisk" ? undefined : stringIn(given)?.match(/^\d+$/)?.[0];
  // Of all JSON texts, `Number` reads only those that are numbers.
  const statusCode = Number(digits ?? given);
  if (Number.isNaN(statusCode) && rules !== "v1") return undefined;
  if (!Number.isInteger(statusCode) || statusCode < 200 || statusCode > 599) {
    throw new Error(`${given.slice(0, SHOWN_CHARS)} is not a final HTTP status.`);
  }
  return { statusCode, fields };
}

async function fieldsOfRestResponse(result: string): Promise<Map<string, string>> {
  if (!isObjectText(result)) throw new Error("a REST API's must be an object.");
  const fields = await membersOf(result, (name) => {
    if (REST_FIELDS.includes(name)) return true;
    throw new Error(`a REST API's has no field "${name.slice(0, SHOWN_CHARS)}".`);
  });
  if (/^[[{]/.test(fields.get("body") ?? "")) throw new Error("a REST API's body must be text.");
  return fields;
}

/** Whether a function's result describes an HTTP response, which each kind of caller decides by rules of its own. */
import { z } from "zod";

/** `url` is a Lambda-style function's by default. `v1` and `v2` are API Gateway's. */
export const ResponseRules = z.enum(["openwhisk", "url", "v1", "v2"]);
export type ResponseRules = z.infer<typeof ResponseRules>;

/** The last is the agent's own, for a response that it has streamed. */
const REST_FIELDS = ["statusCode", "headers", "multiValueHeaders", "body", "isBase64Encoded", "streamedBytes"];

export type DescribedResponse = Record<string, unknown> & { statusCode: number };

/** Returns nothing if the result is only a body. Throws if it should describe a response, and does not. */
export function describedResponse(result: string, rules: ResponseRules): DescribedResponse | undefined {
  if (rules !== "v1" && !result.includes('"statusCode"')) return undefined;
  const value: unknown = JSON.parse(result);
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  const fields = (isObject ? value : {}) as Record<string, unknown>;
  if (rules === "v1") checkRestResponse(isObject, fields);

  const given = fields.statusCode ?? (rules === "v1" ? 200 : undefined);
  const isStatusAsText = rules !== "openwhisk" && typeof given === "string" && /^\d+$/.test(given);
  const statusCode = isStatusAsText ? Number(given) : given;
  if (typeof statusCode !== "number" && rules !== "v1") return undefined;
  if (typeof statusCode !== "number" || !Number.isInteger(statusCode) || statusCode < 200 || statusCode > 599) {
    throw new Error(`${JSON.stringify(given)} is not a final HTTP status.`);
  }
  return { ...fields, statusCode };
}

function checkRestResponse(isObject: boolean, fields: Record<string, unknown>): void {
  if (!isObject) throw new Error("a REST API's must be an object.");
  const unknown = Object.keys(fields).find((name) => !REST_FIELDS.includes(name));
  if (unknown !== undefined) throw new Error(`a REST API's has no field "${unknown.slice(0, 100)}".`);
  if (typeof fields.body === "object" && fields.body !== null) throw new Error("a REST API's body must be text.");
}

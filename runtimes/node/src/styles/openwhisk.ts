import { isError } from "../failures.ts";
import { type Caller, failed, isThenable, type Outcome, type UserHandler } from "./call.ts";

export function openWhiskCaller(handler: UserHandler, owner: unknown): Caller {
  return (parameters, { settle }) => {
    const returned = handler.call(owner, parameters);
    if (!isThenable(returned)) return settle(fromResult(returned));
    Promise.resolve(returned)
      .then(fromResult, fromRejection)
      .then(settle, (thrown) => settle(failed("action developer error", thrown)));
  };
}

function fromResult(result: unknown): Outcome {
  if (result === undefined) return { status: "success", value: {} };
  // What counts is the JSON that the result becomes.
  const toJson = (result as { toJSON?: unknown } | null)?.toJSON;
  const value: unknown = typeof toJson === "function" ? toJson.call(result, "") : result;
  if (typeof value !== "object" || value === null) {
    const kind = value === null ? "null" : `a ${typeof value}`;
    return failed("action developer error", `The function must return an object or an array, but returned ${kind}.`);
  }
  const error = Object.hasOwn(value, "error") ? (value as { error: unknown }).error : undefined;
  if (error === undefined) return { status: "success", value };
  // An Error that was caught and handed on holds as much as one that was thrown.
  return isError(error) ? fromRejection(error) : { ...fromRejection(error), isErrorReturned: true };
}

/** A reason that is not an Error is data, such as a web action's `{statusCode, body}`. */
function fromRejection(reason: unknown): Outcome {
  if (isError(reason)) return failed("application error", reason);
  return { status: "application error", value: { error: reason === undefined ? {} : reason } };
}

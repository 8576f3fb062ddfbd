import { Readable } from "node:stream";
import { type Caller, failed, type Invoke, isThenable, type UserHandler } from "./call.ts";

type Callback = (error?: unknown, result?: unknown) => void;

const { now } = Date;

export function lambdaCaller(handler: UserHandler, owner: unknown): Caller {
  const takesCallback = handler.length >= 3;
  return (event, { request, settle, whenIdle }) => {
    const succeed = (result?: unknown): void => settle({ status: "success", value: result });
    const fail = (error: unknown): void => settle(failed("application error", error));
    const callback: Callback = (error, result) =>
      error === undefined || error === null ? succeed(result) : fail(error);
    // As in Lambda, a handler that never calls back answers null once it has nothing left to do.
    const awaitCallback = (): void =>
      whenIdle((isCertain) => {
        if (isCertain || !takesCallback) succeed();
      });
    const finish = (result: unknown): void =>
      result === undefined && takesCallback ? awaitCallback() : succeed(result);

    const returned = handler.call(owner, event, { ...describe(request), succeed, fail, done: callback }, callback);
    if (isThenable(returned)) Promise.resolve(returned).then(finish, fail);
    else if (takesCallback || returned === undefined || isHandle(returned)) awaitCallback();
    else succeed(returned);
  };
}

/** `(event, context) => setTimeout(...)` and `=> https.get(...)` return these by accident. */
function isHandle(value: unknown): boolean {
  const { unref, emit } = Object(value);
  return typeof unref === "function" || (typeof emit === "function" && !(value instanceof Readable));
}

function describe({ activationId, functionName, functionVersion, memoryMb, deadline }: Invoke): object {
  return {
    functionName,
    functionVersion,
    invokedFunctionArn: `arn:aws:lambda:local:000000000000:function:${functionName}`,
    memoryLimitInMB: String(memoryMb),
    awsRequestId: activationId,
    logGroupName: `/aws/lambda/${functionName}`,
    logStreamName: activationId,
    callbackWaitsForEmptyEventLoop: true,
    getRemainingTimeInMillis: () => Math.max(0, deadline - now()),
  };
}

/** Calls a handler as AWS's runtime interface client does. */
import { Readable } from "node:stream";
import type { Thrown } from "@fireworks/core";
import { isError, stackOf } from "../failures.ts";
import { type Caller, failed, type Invoke, isThenable, type Outcome, type UserHandler } from "./call.ts";
import { isStreamified, streamedResponse } from "./lambda-stream.ts";

type Callback = (error?: unknown, result?: unknown) => void;

// Taken now, since user code may replace them.
const { now } = Date;
const { parse } = JSON;

const MOST_STACK_LINES = 100;
const LONGEST_STACK_LINE = 1024;

export function lambdaCaller(handler: UserHandler, owner: unknown): Caller {
  if (isStreamified(handler)) return streamingCaller(handler, owner);
  const takesCallback = handler.length >= 3;
  return (event, { request, settle, whenIdle, isShared }) => {
    // The first of these calls decides, even if its result is held back for a while.
    let isDecided = false;
    const decide = (conclude: () => void): void => {
      if (!isDecided) conclude();
      isDecided = true;
    };
    const finish = (result?: unknown): void => settle({ status: "success", value: result });
    const succeed = (result?: unknown): void => decide(() => finish(result));
    const fail = (error: unknown): void => decide(() => settle(failure(error ?? "handled")));
    const done: Callback = (error, result) => (error === undefined || error === null ? succeed(result) : fail(error));
    const context = { ...describe(request), succeed, fail, done };
    const callback: Callback = (error, result) => {
      // In a shared clone the event loop also has other calls' work, and may never be empty.
      const waits = context.callbackWaitsForEmptyEventLoop && !isShared && (error === undefined || error === null);
      if (waits) decide(() => whenIdle(() => finish(result)));
      else done(error, result);
    };

    let returned: unknown;
    try {
      returned = handler.call(owner, event, context, callback);
    } catch (thrown) {
      return decide(() => settle({ ...failure(thrown), status: "action developer error" }));
    }
    if (isThenable(returned)) {
      Promise.resolve(returned).then(succeed, fail);
    } else if (takesCallback || returned === undefined || isHandle(returned)) {
      // A handler that never calls back answers null once it has nothing left to do.
      whenIdle((isCertain) => {
        if (isCertain || !takesCallback) succeed();
      });
    } else {
      succeed(returned);
    }
  };
}

function streamingCaller(handler: UserHandler, owner: unknown): Caller {
  return (event, { request, settle }) => {
    streamedResponse((stream) => handler.call(owner, event, stream, describe(request))).then(
      (value) => settle({ status: "success", value }),
      (thrown) => settle(failure(thrown)),
    );
  };
}

function failure(error: unknown): Outcome {
  const stack = isError(error) ? stackOf(error).slice(0, MOST_STACK_LINES) : [];
  const thrown: Thrown = {
    type: (isError(error) ? String(error.name) : typeof error).slice(0, LONGEST_STACK_LINE),
    stack: stack.map((line) => line.slice(0, LONGEST_STACK_LINE)),
  };
  return { ...failed("application error", error), thrown };
}

/** `(event, context) => setTimeout(...)` and `=> https.get(...)` return these by accident. */
function isHandle(value: unknown): boolean {
  const { unref, emit } = Object(value);
  return typeof unref === "function" || (typeof emit === "function" && !(value instanceof Readable));
}

function describe({ activationId, functionName, functionVersion, memoryMb, deadline, env }: Invoke) {
  const { AWS_REGION: region = "us-east-1", AWS_LAMBDA_LOG_STREAM_NAME: logStreamName = activationId } = process.env;
  return {
    functionName,
    functionVersion,
    invokedFunctionArn: `arn:aws:lambda:${region}:000000000000:function:${functionName}`,
    memoryLimitInMB: String(memoryMb),
    awsRequestId: activationId,
    logGroupName: `/aws/lambda/${functionName}`,
    logStreamName,
    clientContext: env.FW_CLIENT_CONTEXT ? parse(env.FW_CLIENT_CONTEXT) : undefined,
    identity: undefined,
    tenantId: undefined,
    callbackWaitsForEmptyEventLoop: true,
    getRemainingTimeInMillis: () => Math.max(0, deadline - now()),
  };
}

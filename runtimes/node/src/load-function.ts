import type { AgentRequest, Style } from "@fireworks/core";
import { Refusal } from "./failures.ts";
import { findHandler, type Handler, noHandler, styleOf } from "./find-handler.ts";
import type { Modules } from "./modules.ts";
import type { PendingWork } from "./pending-work.ts";
import { mainServer, nextListening } from "./servers.ts";
import type { Caller, UserHandler } from "./styles/call.ts";
import { httpCaller } from "./styles/http.ts";
import { lambdaCaller } from "./styles/lambda.ts";
import { openWhiskCaller } from "./styles/openwhisk.ts";

export type Load = Extract<AgentRequest, { type: "load" }>;

export interface LoadedFunction {
  handler: string;
  style: Style;
  caller: Caller;
}

/** V8 may be compiling WebAssembly while the event loop is empty, so that alone does not end a wait. */
const QUIET_MS = { awaiting: 5000, listening: 1000 };

/** Runs the entry file, and finds what to call in it and how. */
export async function loadFunction(request: Load, modules: Modules, work: PendingWork): Promise<LoadedFunction> {
  const { entry } = request;
  const { isServer } = modules.manifest;
  const loaded = await unlessStalled(modules.load(entry), work, QUIET_MS.awaiting);
  if (!loaded)
    throw new Refusal("LOAD_FAILED", `${entry}: A top-level await waits for something that can never happen.`);

  let handler = findHandler(loaded.exports, request.handler, isServer);
  if (request.handler === undefined && (isServer || !handler)) {
    // A program may have things to do, such as adding routes, before it listens. A package may listen on its behalf.
    if (!mainServer() && !(handler && work.isEmpty())) {
      await unlessStalled(
        nextListening(),
        work,
        handler || !isServer ? 1 : QUIET_MS.listening,
        MAX_LISTEN_WAIT_MS[handler || !isServer ? "optional" : "required"],
      );
    }
    const server = mainServer();
    handler = server
      ? { name: "listen", value: server, owner: undefined }
      : (handler ?? findHandler(loaded.exports, undefined, false));
  }
  if (!handler) throw noHandler(entry, loaded.exports, request.handler);

  const style = request.style ?? styleOf(handler);
  return { handler: handler.name, style, caller: await callerFor(handler, style) };
}

const MAX_LISTEN_WAIT_MS = { optional: 5000, required: 60_000 };

async function callerFor({ name, value, owner }: Handler, style: Style): Promise<Caller> {
  if (style === "http") return httpCaller(value, name);
  if (typeof value !== "function") {
    throw new Refusal(
      "NO_ENTRY",
      `The entry (${name}) is a web app, which cannot be called in the ${style} style. Use --style http.`,
    );
  }
  return (style === "lambda" ? lambdaCaller : openWhiskCaller)(value as UserHandler, owner);
}

/** Resolves as `awaited` does, or to undefined once nothing is left that could settle it, or after `limitMs`. */
async function unlessStalled<T>(
  awaited: Promise<T>,
  work: PendingWork,
  quietMs: number,
  limitMs = Infinity,
): Promise<T | undefined> {
  let end = performance.now() + limitMs;
  try {
    return await Promise.race([
      awaited,
      work.untilStalled(quietMs, () => performance.now() < end).then(() => undefined),
    ]);
  } finally {
    end = 0;
  }
}

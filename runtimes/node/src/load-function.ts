import type { Server } from "node:http";
import type { AgentRequest, Style } from "@fireworks/core";
import { Refusal } from "./failures.ts";
import { findHandler, type Handler, noHandler, type Search, styleOf } from "./find-handler.ts";
import type { Modules } from "./modules.ts";
import type { PendingWork } from "./pending-work.ts";
import { mainServer, nextListening } from "./servers.ts";
import type { Caller, UserHandler } from "./styles/call.ts";
import { httpCaller, serverOf } from "./styles/http.ts";
import { lambdaCaller } from "./styles/lambda.ts";
import { openWhiskCaller } from "./styles/openwhisk.ts";

export type Load = Extract<AgentRequest, { type: "load" }>;

export interface LoadedFunction {
  handler: string;
  style: Style;
  caller: Caller;
  /** A web app's. */
  server?: Server;
  /** All of the function that a call begins with. */
  roots: unknown[];
}

interface Patience {
  /** V8 may be compiling WebAssembly while the event loop is empty, so that alone does not end a wait at once. */
  quietMs: number;
  limitMs: number;
}

const FOR_TOP_LEVEL_AWAIT: Patience = { quietMs: 5000, limitMs: Number.POSITIVE_INFINITY };
const FOR_A_NEEDED_SERVER: Patience = { quietMs: 1000, limitMs: 60_000 };
const FOR_A_POSSIBLE_SERVER: Patience = { quietMs: 1, limitMs: 5000 };

/** Runs the entry file, and finds what to call in it and how. */
export async function loadFunction(request: Load, modules: Modules, work: PendingWork): Promise<LoadedFunction> {
  const { entry } = request;
  const search = { name: request.handler, style: request.style, isServer: modules.manifest.isServer };
  const loaded = await unlessStalled(modules.load(entry), work, FOR_TOP_LEVEL_AWAIT);
  if (!loaded) {
    throw new Refusal("LOAD_FAILED", `${entry}: A top-level await waits for something that can never happen.`);
  }

  const handler = await handlerOrServer(loaded.exports, search, work);
  if (!handler) throw noHandler(entry, loaded.exports, request.handler);
  const style = request.style ?? styleOf(handler);
  const roots = [handler.value, handler.owner, loaded.exports];
  if (style !== "http") return { handler: handler.name, style, caller: callerFor(handler, style), roots };
  const server = await serverOf(handler.value, handler.name);
  return { handler: handler.name, style, caller: httpCaller(server), server, roots };
}

/** A program may have things to do, such as adding routes, before it listens. A package may listen on its behalf. */
async function handlerOrServer(exports: unknown, search: Search, work: PendingWork): Promise<Handler | undefined> {
  const found = findHandler(exports, search);
  if (search.name !== undefined || (found && !search.isServer)) return found;
  const exported = found ?? findHandler(exports, { ...search, isServer: false });
  const isNeeded = search.isServer && (!exported || exported.name === "main");
  if (!mainServer()) await unlessStalled(nextListening(), work, isNeeded ? FOR_A_NEEDED_SERVER : FOR_A_POSSIBLE_SERVER);
  const server = mainServer();
  return server ? { name: "listen", value: server, owner: undefined } : exported;
}

function callerFor({ name, value, owner }: Handler, style: Style): Caller {
  if (typeof value !== "function") {
    throw new Refusal(
      "NO_ENTRY",
      `The entry (${name}) is a web app, which cannot be called in the ${style} style. Use --style http.`,
    );
  }
  return (style === "lambda" ? lambdaCaller : openWhiskCaller)(value as UserHandler, owner);
}

/** Resolves as `awaited` does, or to undefined once nothing is left that could settle it. */
async function unlessStalled<T>(awaited: Promise<T>, work: PendingWork, patience: Patience): Promise<T | undefined> {
  let end = performance.now() + patience.limitMs;
  const stalled = work.untilStalled(patience.quietMs, () => performance.now() < end);
  try {
    return await Promise.race([awaited, stalled.then(() => undefined)]);
  } finally {
    end = 0;
  }
}

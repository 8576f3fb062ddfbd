/** The steps of the agent protocol, which are the same on every machine. */

import type { BuiltCode } from "@fireworks/builder";
import { type AgentRequest, FwError, LAYERS_FOLDER, LIMITS } from "@fireworks/core";
import {
  functionVariables,
  GUEST_PATHS,
  guestVariables,
  type Machine,
  type Reply,
  type SavedState,
} from "@fireworks/sandbox";
import type { TemplateRequest } from "./templates.ts";

const PARK_MS = 120_000;

type Session = Pick<Machine, "agent" | "logs">;

/** Mounts the function's folder, and has the agent load it. */
export async function loadFunction(
  machine: Machine,
  request: Pick<TemplateRequest, "version" | "loadSecrets">,
  code: BuiltCode,
  { apiHost, jit }: { apiHost: string; jit: boolean },
): Promise<Reply<"loaded">> {
  const root = await machine.mountCode();
  const step = { code: "LOAD_FAILED", what: "Loading the function", ms: LIMITS.loadMs } as const;
  return userStep(machine, loadRequest(request, code, { root, apiHost, jit }), "loaded", step);
}

/** Has the agent park and ask for its snapshot, and writes that into the folder. The machine never runs again. */
export async function parkAndCheckpoint(machine: Machine, folder: string): Promise<Reply<"parked"> & SavedState> {
  machine.agent.send({ type: "park" });
  const parked = await machine.agent.expect("parked", PARK_MS);
  return { ...parked, ...(await machine.checkpoint(folder)) };
}

function loadRequest(
  { version, loadSecrets }: Pick<TemplateRequest, "version" | "loadSecrets">,
  code: BuiltCode,
  place: { root: string; apiHost: string; jit: boolean },
): AgentRequest {
  const withLayers = version.layers?.length
    ? { PATH: `${place.root}/${LAYERS_FOLDER}/bin:${guestVariables(GUEST_PATHS).PATH}` }
    : undefined;
  return {
    type: "load",
    root: place.root,
    entry: code.entry,
    handler: code.handler,
    style: version.style,
    jit: place.jit,
    env: { ...functionVariables(version, place.apiHost), ...withLayers, ...version.env, ...loadSecrets },
    withheldSecrets: version.secrets.filter(({ atLoad }) => !atLoad).map(({ name }) => name),
  };
}

export async function runHooks(
  session: Session,
  phase: "before-snapshot" | "after-restore",
  env: Record<string, string>,
): Promise<void> {
  const step = { code: "HOOK_FAILED", what: `Running the ${phase} hooks`, ms: LIMITS.hookMs } as const;
  await userStep(session, { type: "hooks", phase, env }, "done", step);
}

/** Runs a step that is the user's code, so that its exit or overrun is reported as that step's failure. */
async function userStep<Type extends "loaded" | "done">(
  { agent, logs }: Session,
  request: AgentRequest,
  reply: Type,
  { code, what, ms }: { code: "LOAD_FAILED" | "HOOK_FAILED"; what: string; ms: number },
): Promise<Reply<Type>> {
  agent.send(request);
  try {
    return await agent.expect(
      reply,
      ms,
      () => new FwError(code, `${what} took more than ${ms / 1000} s.${logs.takeTail()}`),
    );
  } catch (thrown) {
    const error = FwError.from(thrown);
    if (error.code !== "FUNCTION_EXITED" && error.code !== "OUT_OF_MEMORY")
      throw new FwError(error.code, logs.mask(error.message), { remedy: error.remedy, cause: error.cause });
    const remedy = error.code === "OUT_OF_MEMORY" ? error.remedy : undefined;
    throw new FwError(code, `${what} failed. ${error.message}${logs.takeTail()}`, { remedy });
  }
}

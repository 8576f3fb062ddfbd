/** The steps of the agent protocol that microVMs and the `process` sandbox share. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type AgentRequest, FwError, type HostAssets, LIMITS, type Runtime } from "@fireworks/core";
import type { Agent, Reply } from "@fireworks/microvm";
import { functionVariables } from "./call.ts";
import { type Code, LAYERS_FOLDER } from "./code.ts";
import type { LogBuffer } from "./log-buffer.ts";
import type { TemplateRequest } from "./sandbox.ts";

export const AGENT_START_MS = 120_000;
export const GUEST_PATHS = { nodePrefix: "/opt/node", pythonPrefix: "/opt/python", agents: "/opt/fw" };

export interface Session {
  readonly agent: Agent;
  readonly logs: LogBuffer;
}

export function guestVariables(paths: typeof GUEST_PATHS): Record<string, string> {
  return {
    PATH: `${paths.nodePrefix}/bin:${paths.pythonPrefix}/bin:/usr/bin:/bin`,
    HOME: "/tmp",
    LANG: "C.UTF-8",
    TZ: "UTC",
    // conda's builds look for these where they were installed, which is a path of the host.
    SSL_CERT_FILE: `${paths.pythonPrefix}/ssl/cacert.pem`,
    PYTHONTZPATH: `${paths.pythonPrefix}/share/zoneinfo`,
  };
}

/** `paths` are the places of the host's `assets` as the agent sees them. */
export function agentCommand(
  runtime: Runtime,
  assets: HostAssets,
  paths: typeof GUEST_PATHS,
): { env: Record<string, string>; argv: string[] } {
  const env = guestVariables(paths);
  if (runtime === "python") {
    const python = { PYTHONPATH: `${paths.agents}/python`, PYTHONDONTWRITEBYTECODE: "1" };
    return { env: { ...env, ...python }, argv: [`${paths.pythonPrefix}/bin/python3`, "-P", "-m", "fireworks_agent"] };
  }
  const flags: string[] = JSON.parse(readFileSync(join(assets.agents, "node/flags.json"), "utf8"));
  return { env, argv: [`${paths.nodePrefix}/bin/node`, ...flags, `${paths.agents}/node/agent.cjs`] };
}

export function loadRequest(
  { version, loadSecrets }: Pick<TemplateRequest, "version" | "loadSecrets">,
  code: Code,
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

export function load(session: Session, request: AgentRequest): Promise<Reply<"loaded">> {
  return userStep(session, request, "loaded", { code: "LOAD_FAILED", what: "Loading the function", ms: LIMITS.loadMs });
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

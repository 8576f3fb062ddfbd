/** The steps of the agent protocol, which are the same on every machine. */
import type { BuiltCode } from "@fireworks/builder";
import { type AgentRequest, type FunctionVersion, FwError, LAYERS_FOLDER, LIMITS } from "@fireworks/core";
import {
  functionVariables,
  GUEST_PATHS,
  guestVariables,
  type Machine,
  type Reply,
  type SavedState,
} from "@fireworks/sandbox";
import { invokeApiVariables, lambdaVariables } from "./lambda-setting.ts";

const PARK_MS = 120_000;
const LOADING = { code: "LOAD_FAILED", what: "Loading the function", ms: LIMITS.loadMs } as const;

type Session = Pick<Machine, "agent" | "logs">;

/** What an agent is told before it loads anything. */
export type Setting = Omit<Extract<AgentRequest, { type: "import" }>, "type" | "name">;

export interface SettingPlan {
  version: FunctionVersion;
  entry: string;
  /** Where the machine sees the function's folder. */
  root: string;
  apiHost: string;
  /** The secrets that the load may see. The version's others are withheld. */
  secrets: Record<string, string>;
  isLambda: boolean;
  isWatched: boolean;
}

export function settingOf({ version, entry, root, apiHost, secrets, isLambda, isWatched }: SettingPlan): Setting {
  const env: Record<string, string> = {
    ...functionVariables(version, apiHost),
    ...(isLambda && lambdaVariables(version, root, entry)),
    ...(version.invokeApi && invokeApiVariables(apiHost)),
  };
  if (version.layers?.length) env.PATH = `${root}/${LAYERS_FOLDER}/bin:${guestVariables(GUEST_PATHS).PATH}`;
  const names = version.secrets.map(({ name }) => name);
  // A secret that is withheld must look missing, or a read of it would get the platform's value.
  for (const name of names) delete env[name];
  return {
    root,
    entry,
    isLambda,
    env: { ...env, ...version.env, ...secrets },
    withheldSecrets: names.filter((name) => !Object.hasOwn(secrets, name)),
    isWatched,
  };
}

export function loadFunction(
  session: Session,
  setting: Setting,
  { handler, style, jit }: Pick<BuiltCode, "handler" | "jit"> & Pick<FunctionVersion, "style">,
): Promise<Reply<"loaded">> {
  return userStep(session, { type: "load", ...setting, handler, style, jit }, "loaded", LOADING);
}

/** Loads the function in a machine of which no snapshot is taken, so nothing is watched or compiled. */
export function loadUnwatched(
  session: Session,
  plan: Omit<SettingPlan, "isWatched">,
  handler: string | undefined,
): Promise<Reply<"loaded">> {
  const setting = settingOf({ ...plan, isWatched: false });
  return loadFunction(session, setting, { handler, style: plan.version.style, jit: false });
}

/** A clone that has loaded its function itself goes through both kinds of hook, as a snapshot and a restore would. */
export async function runAllHooks(session: Session, secrets: Record<string, string>): Promise<void> {
  await runHooks(session, "before-snapshot", secrets);
  await runHooks(session, "after-restore", secrets);
}

/** `name` is one of the `imports` that an agent has reported. */
export async function importPackage(session: Session, setting: Setting, name: string): Promise<void> {
  await userStep(session, { type: "import", ...setting, name }, "done", LOADING);
}

/** What has happened in the machine since the last time. A process that has left its parent is seen only by init. */
export async function inspect(machine: Machine, { recordState = false } = {}): Promise<Reply<"findings">> {
  const findings = await userStep(machine, { type: "inspect", recordState }, "findings", LOADING);
  if (await machine.hasChildProcesses()) findings.obstacles.push({ kind: "process", subject: "a child process" });
  return findings;
}

/** Has the agent park and ask for its snapshot, and writes that into the folder. The machine never runs again. */
export async function parkAndCheckpoint(machine: Machine, folder: string): Promise<Reply<"parked"> & SavedState> {
  const parked = await park(machine);
  return { ...parked, ...(await machine.checkpoint(folder)) };
}

export function park({ agent }: Session, learns = false): Promise<Reply<"parked">> {
  agent.send({ type: "park", learns });
  return agent.expect("parked", PARK_MS);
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
async function userStep<Type extends "loaded" | "done" | "findings">(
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

import { randomBytes } from "node:crypto";
import { type FunctionVersion, FwError, LIMITS } from "@fireworks/core";
import type { Agent, Reply } from "./agent.ts";

export interface Call {
  version: Pick<FunctionVersion, "name" | "version" | "size">;
  activationId: string;
  input: string;
  env: Record<string, string>;
  timeoutMs: number;
  warmup: boolean;
  rehearsal?: boolean;
  /** Whether a response may come in parts. If not, it is gathered into the result. */
  mayStream?: boolean | undefined;
}

const REHEARSAL_MS = 60_000;

/** OpenWhisk's environment variables that are the same for every call, and so are set before the function loads. */
export function functionVariables(
  { namespace, name, version }: FunctionVersion,
  apiHost: string,
): Record<string, string> {
  return {
    __OW_API_HOST: apiHost,
    __OW_NAMESPACE: namespace,
    __OW_ACTION_NAME: `/${namespace}/${name}`,
    __OW_ACTION_VERSION: version,
  };
}

/** The variables of one call. */
export function callVariables(activationId: string, deadline: number, env: Call["env"]): Call["env"] {
  return {
    __OW_ACTIVATION_ID: activationId,
    __OW_TRANSACTION_ID: activationId,
    __OW_DEADLINE: String(deadline),
    ...env,
  };
}

export const timedOut = (timeoutMs: number): FwError =>
  new FwError("FUNCTION_TIMED_OUT", `The function ran past ${timeoutMs / 1000} s.`);

/** The one way in which a function is called, for warm-up as for a request. */
export function sendCall(agent: Agent, call: Call): void {
  const { version, activationId, input, env, timeoutMs, warmup, rehearsal = false, mayStream } = call;
  const deadline = Date.now() + timeoutMs;
  agent.send(
    {
      type: "invoke",
      env: callVariables(activationId, deadline, env),
      warmup,
      activationId,
      functionName: version.name,
      functionVersion: version.version,
      memoryMb: version.size.memoryMb,
      deadline,
      maxResultBytes: agent.maxResultBytes,
      maxStreamBytes: mayStream ? LIMITS.streamBytes : 0,
      rehearsal,
    },
    input,
  );
}

/** Makes a call in a machine that has no other. */
export function invokeAgent(agent: Agent, call: Call): Promise<Reply<"result">> {
  sendCall(agent, call);
  return agent.expect("result", call.timeoutMs, () => timedOut(call.timeoutMs));
}

/**
 * Has a clone take the path of a call, without the function, so that its first real call finds those pages mapped.
 * If this rejects, the reply may still come, and the clone must not be used.
 */
export async function rehearse(agent: Agent, version: Call["version"], env: Record<string, string>): Promise<void> {
  const activationId = randomBytes(16).toString("hex");
  // A new key each time, since a real input too will have a shape that the runtime has not met.
  const input = JSON.stringify({ [`key${activationId}`]: "text", numbers: [1, 2.5], flag: true });
  await invokeAgent(agent, {
    version,
    env,
    activationId,
    input,
    timeoutMs: REHEARSAL_MS,
    warmup: false,
    rehearsal: true,
  });
}

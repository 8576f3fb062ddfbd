import { type FunctionVersion, FwError, LIMITS } from "@fireworks/core";
import type { Agent, Reply } from "@fireworks/microvm";

export interface Call {
  version: FunctionVersion;
  activationId: string;
  input: string;
  env: Record<string, string>;
  timeoutMs: number;
  warmup: boolean;
}

/** The variables that hold from load on. */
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

/** The one way in which a function is called, for warm-up as for a request. */
export function invokeAgent(agent: Agent, call: Call): Promise<Reply<"result">> {
  const { version, activationId, input, env, timeoutMs, warmup } = call;
  const deadline = Date.now() + timeoutMs;
  agent.send(
    {
      type: "invoke",
      env: {
        __OW_ACTIVATION_ID: activationId,
        __OW_TRANSACTION_ID: activationId,
        __OW_DEADLINE: String(deadline),
        ...env,
      },
      warmup,
      activationId,
      functionName: version.name,
      functionVersion: version.version,
      memoryMb: version.size.memoryMb,
      deadline,
      maxResultBytes: LIMITS.resultBytes,
    },
    input,
  );
  return agent.expect(
    "result",
    timeoutMs,
    () => new FwError("FUNCTION_TIMED_OUT", `The function ran past ${timeoutMs / 1000} s.`),
  );
}

import { FwError, invokerTopic } from "@fireworks/core";

export const TIMING = { queue: 1, network: 2, restore: 3.456, wake: 4, run: 5 };

export function outcome(fields = {}) {
  const now = Date.now();
  return {
    status: "success",
    result: "{}",
    logs: [],
    startKind: "warm",
    start: now,
    end: now + 5,
    timing: TIMING,
    ...fields,
  };
}

export function failedOutcome(code, message) {
  const error = new FwError(code, message);
  const status = error.blame === "user" ? "action developer error" : "whisk internal error";
  return outcome({ status, result: JSON.stringify({ error: message }), failure: error.toFailure() });
}

/** Stands on the bus where an invoker would. By default every build succeeds and every call returns its input. */
export async function startScriptedInvoker({ id, bus }) {
  const invoker = {
    messages: [],
    onBuild: async (_version) => {},
    onCall: async (call) => outcome({ result: call.input }),
    received: (type) => invoker.messages.filter((message) => message.type === type),
    status: () => ({
      vmm: "process",
      accel: "none",
      clones: { busy: 0, warm: 0, spare: 0 },
      queued: 0,
      memoryMb: { used: 0, budget: 1024 },
    }),
    [Symbol.asyncDispose]: () => subscription[Symbol.asyncDispose](),
  };
  const reply = ({ replyTo }, message) => bus.toControllers.publish(replyTo, message);

  async function build(message) {
    const { id: versionId, handler = "main", style = "openwhisk" } = message.version;
    await reply(message, { type: "progress", versionId, stage: "load" });
    try {
      await invoker.onBuild(message.version);
    } catch (error) {
      return reply(message, { type: "build-failed", versionId, failure: FwError.from(error).toFailure() });
    }
    await reply(message, { type: "progress", versionId, stage: "load", ms: 12 });
    const report = {
      handler,
      style,
      snapshot: { stage: "post-jit", bytes: 3 * 2 ** 20 },
      jit: { compiled: ["main"], skipped: [{ name: "helper", reason: "never called" }] },
      warnings: [],
      stages: [{ name: "load", ms: 12 }],
    };
    await reply(message, { type: "built", versionId, report });
  }

  const subscription = await bus.toInvokers.subscribe(invokerTopic(id), async (message) => {
    invoker.messages.push(message);
    if (message.type === "build") await build(message);
    if (message.type !== "invoke") return;
    const { lateLogs, ...ended } = await invoker.onCall(message);
    reply(message, { type: "completed", activationId: message.activationId, outcome: ended });
    if (lateLogs) reply(message, { type: "late-logs", activationId: message.activationId, logs: lateLogs });
  });
  return invoker;
}

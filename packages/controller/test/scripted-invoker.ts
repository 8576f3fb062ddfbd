import { FwError } from "@fireworks/core";
import { CallConsumer } from "@fireworks/delivery";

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

const STATE = {
  vmm: "process",
  accel: "none",
  takesTenants: true,
  budgetMb: 1024,
  overheadMb: 0,
  activeMb: 0,
  idleMb: 0,
  queued: 0,
  pools: [],
};

/** An invoker with a script in place of a sandbox. By default every build succeeds and every call returns its input. */
export async function startScriptedInvoker(options, onCall = async (call) => outcome({ result: call.input })) {
  const stopped = Promise.withResolvers();
  const invoker = {
    messages: [],
    onBuild: async (_version) => {},
    /** A call has no clone, and so has not started, until this resolves. */
    beforeStart: async (_call) => {},
    onCall,
    received: (type) => invoker.messages.filter((message) => message.type === type),
    async [Symbol.asyncDispose]() {
      await consumer.drain(0);
      stopped.resolve(failedOutcome("UNAVAILABLE", "The platform is stopping."));
      await consumer[Symbol.asyncDispose]();
    },
  };
  const reply = ({ replyTo }, message) =>
    options.bus.toControllers.publish(replyTo, { ...message, invokerId: options.invokerId });

  async function snapshot(message) {
    const { id: versionId, handler = "main", style = "openwhisk" } = message.version;
    await reply(message, { type: "progress", versionId, event: { type: "progress", stage: "load" } });
    try {
      await invoker.onBuild(message.version);
    } catch (error) {
      return reply(message, { type: "step-failed", versionId, failure: FwError.from(error).toFailure() });
    }
    await reply(message, { type: "progress", versionId, event: { type: "progress", stage: "load", ms: 12 } });
    const report = {
      handler,
      style,
      snapshot: { stage: "post-jit", bytes: 3 * 2 ** 20 },
      jit: { compiled: ["main"], skipped: [{ name: "helper", reason: "never called" }] },
      warnings: [],
      stages: [{ name: "load", ms: 12 }],
    };
    await reply(message, { type: "step-done", versionId, report });
  }

  const consumer = await CallConsumer.open(options, {
    state: () => STATE,
    obey(command) {
      invoker.messages.push(command);
      if (command.type === "build") reply(command, { type: "step-done", versionId: command.version.id });
      if (command.type === "snapshot") snapshot(command);
    },
    async run(call, mayStart) {
      await Promise.race([invoker.beforeStart(call), stopped.promise]);
      if (!(await mayStart())) return undefined;
      invoker.messages.push(call);
      const { lateLogs = [], ...ended } = await Promise.race([invoker.onCall(call), stopped.promise]);
      return { outcome: ended, state: STATE, lateLogs: Promise.resolve(lateLogs) };
    },
  });
  return invoker;
}

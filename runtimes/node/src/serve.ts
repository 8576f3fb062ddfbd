import type { AgentRequest } from "@fireworks/core";
import { Agent, crash } from "./agent.ts";
import { Channel } from "./channel.ts";
import { watchConnections } from "./connections.ts";
import { installHooks } from "./hooks.ts";
import { installIdPools } from "./id-pools.ts";
import { PendingWork } from "./pending-work.ts";
import { prepare } from "./prepare.ts";
import { installRandomness } from "./randomness.ts";
import { installRecorder } from "./recorder.ts";
import { watchServers } from "./servers.ts";
import { installDrawWatch } from "./watch/draws.ts";
import { watchAddons } from "./watch/trace.ts";
import { watchWorkers } from "./workers.ts";

/** Sets the process up for user code, and serves the host's requests in order. */
export function serve(): void {
  // A log line is then in its pipe before the reply is sent.
  for (const stream of [process.stdout, process.stderr]) {
    (stream as { _handle?: { setBlocking?(blocking: boolean): void } })._handle?.setBlocking?.(true);
  }
  // `fork` would pass the agent's V8 flags on.
  process.execArgv = [];
  // The native watch is for this process alone.
  delete process.env.LD_PRELOAD;
  installRecorder();
  installRandomness();
  installIdPools();
  installDrawWatch();
  watchAddons();
  installHooks();
  watchConnections();
  watchServers();
  watchWorkers();

  const queue: [AgentRequest, string][] = [];
  let isServing = false;
  let isInLoop = false;
  const finish = (): void => {
    isServing = false;
    serveQueue();
  };
  const finishWithDone = (): void => {
    channel.send({ type: "done" });
    finish();
  };
  // A shared clone is done with each request at once, and may have thousands in the queue, so this does not recurse.
  const serveQueue = (): void => {
    if (isInLoop) return;
    isInLoop = true;
    while (!isServing && queue.length > 0) {
      const [request, body] = queue.shift() as [AgentRequest, string];
      isServing = true;
      if (request.type === "prepare") prepare(work).then(finishWithDone, crash);
      else if (request.type === "ping") finishWithDone();
      else agent.serve(request, body, finish);
    }
    isInLoop = false;
  };
  const channel = new Channel((request, body) => {
    queue.push([request, body]);
    serveQueue();
  });
  const work = new PendingWork(channel.socket);
  const agent = new Agent(channel, work);

  process.on("uncaughtException", (thrown) => {
    // As in plain Node, a listener of the user's own has dealt with it.
    if (process.listenerCount("uncaughtException") === 1) agent.onUncaught(thrown);
  });
  process.on("exit", (code) => agent.onExit(code));
  channel.send({ type: "ready" });
}

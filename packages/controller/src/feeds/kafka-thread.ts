/**
 * A user's brokers decide how much there is to unpack and parse, so that is done in a thread, one for each namespace.
 * Each job has a port of its own. The thread sends a reply, and waits for "next" or "stop" before it goes on.
 */
import { on, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import type { Offsets } from "@fireworks/bus";
import type { KafkaConfig } from "./kafka-config.ts";
import type { Reach } from "./reach.ts";

const HEAP_MB = 1024;
/** For the thread to leave the consumer group, which would otherwise wait for it. */
const STOP_MS = 3000;

export interface KafkaJob {
  config: KafkaConfig;
  reach: Reach;
  /** Without it, the only reply is the topic's ends. */
  messages?: { group: string; offsets: Offsets };
}

export type JobReply<Value> = { value: Value } | { error: string } | { isDone: true };

/** By namespace. */
const threads = new Map<string, { worker: Worker; jobs: number }>();

function startJob(namespace: string, job: KafkaJob, port: MessagePort): AsyncDisposable {
  const thread = threads.get(namespace) ?? { worker: startWorker(namespace), jobs: 0 };
  threads.set(namespace, thread);
  thread.jobs++;
  thread.worker.postMessage({ job, port }, [port]);
  return {
    async [Symbol.asyncDispose]() {
      thread.jobs--;
      if (thread.jobs > 0) return;
      forget(namespace, thread.worker);
      await thread.worker.terminate();
    },
  };
}

function startWorker(namespace: string): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  const worker = new Worker(new URL("./kafka-worker.ts", import.meta.url), { resourceLimits });
  // Its jobs' ports close with it, so they fail, and their feeds start again in a new thread.
  return worker.on("error", () => forget(namespace, worker));
}

function forget(namespace: string, worker: Worker): void {
  if (threads.get(namespace)?.worker === worker) threads.delete(namespace);
}

export async function* askInThread<Value>(
  namespace: string,
  job: KafkaJob,
  signal: AbortSignal,
): AsyncGenerator<Value> {
  await using stack = new AsyncDisposableStack();
  const { port1: port, port2 } = new MessageChannel();
  stack.defer(() => port.close());
  stack.use(startJob(namespace, job, port2));
  // A port that has no listener for its messages does not hear that it has been closed.
  const closed = once(
    port.on("message", () => {}),
    "close",
  );
  stack.defer(async () => {
    port.postMessage("stop");
    await Promise.race([closed, sleep(STOP_MS, undefined, { ref: false })]);
  });

  const replies = on(port, "message", { signal, close: ["close"] }) as AsyncIterable<[JobReply<Value>]>;
  for await (const [reply] of replies) {
    if ("isDone" in reply) return;
    if ("error" in reply) throw new Error(reply.error);
    yield reply.value;
    port.postMessage("next");
  }
  throw new Error("the thread that reads it has failed");
}

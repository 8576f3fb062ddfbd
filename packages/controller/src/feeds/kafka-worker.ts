/** The thread of `askInThread`. */
import { once } from "node:events";
import { type MessagePort, parentPort } from "node:worker_threads";
import { loadUsersTopic } from "@fireworks/bus";
import { connectionOf } from "./kafka-config.ts";
import type { JobReply, KafkaJob } from "./kafka-thread.ts";

const { endsOfTopic, messagesOfTopic } = await loadUsersTopic();

async function* repliesTo({ config, reach, messages }: KafkaJob, signal: AbortSignal): AsyncGenerator<unknown> {
  const connection = connectionOf(config, reach);
  if (messages) yield* messagesOfTopic(connection, messages.group, messages.offsets, signal);
  else yield await endsOfTopic(connection);
}

parentPort?.on("message", async ({ job, port }: { job: KafkaJob; port: MessagePort }) => {
  const send = (reply: JobReply<unknown>): void => port.postMessage(reply);
  const stop = new AbortController();
  port.on("message", (word) => word === "stop" && stop.abort());
  try {
    for await (const value of repliesTo(job, stop.signal)) {
      send({ value });
      // Going on commits the message, so "stop" must end this wait by throwing.
      await once(port, "message", { signal: stop.signal });
    }
    send({ isDone: true });
  } catch (error) {
    send({ error: (error as Error).message });
  } finally {
    port.close();
  }
});

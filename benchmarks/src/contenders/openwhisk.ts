import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { FwError, withDeadline } from "@fireworks/core";
import openwhisk, { type Client } from "openwhisk";
import type { Answer, Workload } from "../faasdom.ts";
import { timed } from "../measure.ts";
import type { Contender, Sample } from "./contender.ts";

/** OpenWhisk itself gives up on a blocking call after a minute. */
const ANSWER_MS = 90_000;

/** `url` holds the key, as `https://UUID:SECRET@HOST`. It is tried at once, since a run takes long. */
export async function connectToOpenWhisk(url: string): Promise<Client> {
  const { origin, username, password } = URL.parse(url) ?? {};
  if (!origin?.startsWith("http") || !username || !password) {
    throw new FwError("BAD_REQUEST", "--openwhisk needs a URL with the key in it.", {
      remedy: "Write https://UUID:SECRET@HOST.",
    });
  }
  const client = openwhisk({ apihost: origin, api_key: decodeURIComponent(`${username}:${password}`) });
  await inTime(client.actions.list({ limit: 1 })).catch((cause) => {
    const fault = [401, 403].includes(cause.statusCode) ? "did not take the key." : `failed: ${cause.message}`;
    throw new FwError("BAD_REQUEST", `OpenWhisk ${fault}`, {
      cause,
      remedy: `Check the key, and that ${origin} answers.`,
    });
  });
  return client;
}

const inTime = <Reply>(request: Promise<Reply>): Promise<Reply> => withDeadline(request, ANSWER_MS, "OpenWhisk");

/** Each turn makes a new action, whose first call is therefore cold, and deletes it afterwards. */
export function onOpenWhisk({ actions }: Client, workload: Workload, memory: number): Contender {
  return {
    async turn() {
      await using stack = new AsyncDisposableStack();
      const name = `fw-bench-${randomUUID()}`;
      const exec = { kind: `${workload.runtime}:default`, code: await readFile(workload.file, "utf8") };
      await inTime(actions.create({ name, action: { exec, limits: { memory } } as never }));
      stack.defer(async () => {
        await inTime(actions.delete(name));
      });
      const call = async (): Promise<Sample> => {
        const { value, ms } = await timed(() =>
          inTime(actions.invoke({ name, params: workload.input, blocking: true })),
        );
        const answer = value.response?.result as Answer;
        workload.check(answer, workload.input);
        const noted = (key: string): number => Number(value.annotations?.find((pair) => pair.key === key)?.value ?? 0);
        return { totalMs: ms, startUpMs: noted("waitTime") + noted("initTime"), executionMs: answer.ms ?? 0 };
      };
      return [
        ["OpenWhisk, cold", await call()],
        ["OpenWhisk, warm", await call()],
      ];
    },
  };
}

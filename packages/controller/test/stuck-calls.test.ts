import { invokerTopic } from "@fireworks/core";
import { CallConsumer } from "@fireworks/delivery";
import { openSqliteStore } from "@fireworks/store";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { soon } from "../../../test/support/soon.ts";
import { recoverLostInvokers } from "../src/cluster/recovery.ts";
import { Roster } from "../src/cluster/roster.ts";
import { outcome } from "./scripted-invoker.ts";

const log = pino({ level: "silent" });

const FACTS = { activationId: "call", namespace: "guest", name: "f", version: "0.0.1", kind: "nodejs:default" };
const CALL = {
  type: "invoke",
  replyTo: "controller.c",
  versionId: "f",
  facts: { ...FACTS, timeoutMs: 1000, memoryMb: 100, acceptedAt: Date.now(), attempts: 1 },
  retriesLeft: 0,
  mayHaveCopies: false,
};

/** Keeps its messages, as Kafka does, so that a topic can be read again from a checkpoint. */
function durableChannel() {
  const written = [];
  const readers = new Set();
  const deliver = () => {
    for (const reader of readers) {
      while (reader.next < written.length) {
        const position = reader.next++;
        if (written[position].topic === reader.topic) reader.receive(written[position].message, position);
      }
    }
  };
  return {
    messagesOf: (name) => written.filter(({ topic }) => topic === name).map(({ message }) => message),
    async publish(topic, message) {
      setImmediate(deliver);
      return written.push({ topic, message }) - 1;
    },
    async subscribe(topic, receive, from = written.length) {
      const reader = { topic, receive, next: from };
      readers.add(reader);
      setImmediate(deliver);
      return { [Symbol.asyncDispose]: async () => readers.delete(reader) };
    },
  };
}

/** A controller's roster and recovery, and two desks: `full`, whose calls wait until they are moved, and `free`. */
async function cluster() {
  const stack = new AsyncDisposableStack();
  onTestFinished(() => stack.disposeAsync());
  const store = stack.use(await openSqliteStore(folderWith()));
  const toInvokers = durableChannel();
  const bus = { isDurable: true, toInvokers, toControllers: durableChannel(), announcements: durableChannel() };
  const roster = stack.use(await Roster.open({ controllerId: "c", bus, policy: "ma/mc", lostMs: 60_000, log }));
  const stateWith = (fields) => ({
    budgetMb: 1000,
    overheadMb: 0,
    activeMb: 0,
    idleMb: 0,
    pools: [
      {
        versionId: "f",
        costMb: 100,
        hasSnapshot: true,
        maxClones: 1,
        busy: 0,
        waiting: 0,
        stuck: 0,
        idle: [],
        ...fields,
      },
    ],
  });

  const waiting = [];
  const full = {
    state: () => stateWith({ busy: 1, waiting: waiting.length, stuck: waiting.length }),
    run: () => new Promise((resolve) => waiting.push(resolve)),
    obey: ({ to }) => waiting.shift()?.({ to, waitedMs: 1000 }),
  };
  /** For each copy of a call that reached `free`, whether it ran. */
  const copies = [];
  const free = {
    state: () => stateWith({}),
    async run(_call, mayStart) {
      const mayRun = await mayStart();
      copies.push(mayRun);
      return mayRun ? { outcome: outcome(), state: stateWith({}), lateLogs: Promise.resolve([]) } : undefined;
    },
  };
  stack.use(await CallConsumer.open({ invokerId: "full", bus, store, log }, full));
  stack.use(await CallConsumer.open({ invokerId: "free", bus, store, log }, free));
  stack.defer(() => {
    for (const giveUp of waiting) giveUp(undefined);
  });
  stack.use(recoverLostInvokers({ controllerId: "c", roster, bus, store, log }));
  return { store, toInvokers, roster, copies };
}

/** Lets `intercept` decide the fate of the calls that are sent to `free`. */
function interceptMoves(toInvokers, intercept) {
  const { publish } = toInvokers;
  toInvokers.publish = (topic, message) => {
    const isMove = topic === invokerTopic("free") && message.type === "invoke";
    return isMove ? intercept(() => publish(topic, message)) : publish(topic, message);
  };
}

const settledOnFull = (toInvokers) => toInvokers.messagesOf(invokerTopic("full")).flatMap(({ calls = [] }) => calls);

test("a stuck call runs on an invoker that has room, and is settled on the one that it left", async () => {
  const { store, toInvokers, copies } = await cluster();
  const position = await toInvokers.publish(invokerTopic("full"), CALL);
  await soon(async () => expect(await store.activations.get("guest", "call")).toMatchObject({ status: "success" }));
  await soon(() => expect(settledOnFull(toInvokers)).toEqual([position]));
  expect(copies).toEqual([true]);
  expect(toInvokers.messagesOf(invokerTopic("free"))).toContainEqual({ ...CALL, mayHaveCopies: true, waitedMs: 1000 });
});

test("a move that is written twice runs once", async () => {
  const { toInvokers, copies } = await cluster();
  let writes = 0;
  interceptMoves(toInvokers, async (write) => {
    await write();
    if (++writes === 1) throw new Error("The acknowledgement was lost.");
  });
  await toInvokers.publish(invokerTopic("full"), CALL);
  await soon(() => expect(copies).toEqual([true, false]));
});

test("a call whose invoker is fenced in mid-move is placed again, and its late copy does not run", async () => {
  const { toInvokers, copies } = await cluster();
  const heldWrites = [];
  interceptMoves(toInvokers, (write) => {
    if (heldWrites.length > 0) return write();
    return new Promise((resolve) => heldWrites.push(() => resolve(write())));
  });
  await toInvokers.publish(invokerTopic("full"), CALL);
  await soon(() => expect(heldWrites).toHaveLength(1));
  await toInvokers.publish(invokerTopic("full"), { type: "fenced" });
  await soon(() => expect(copies).toEqual([true]));
  heldWrites[0]();
  await soon(() => expect(copies).toEqual([true, false]));
});

test("no call is moved while the store is away", async () => {
  const { store, toInvokers, roster, copies } = await cluster();
  const checkpoints = vi.spyOn(store.delivery, "checkpoints").mockRejectedValue(new Error("The store is away."));
  await toInvokers.publish(invokerTopic("full"), CALL);
  await soon(() => expect(roster.invokers.find(({ id }) => id === "full").pools[0].stuck).toBe(1));
  checkpoints.mockClear();
  await soon(() => expect(checkpoints.mock.calls.length).toBeGreaterThan(1));
  expect(toInvokers.messagesOf(invokerTopic("full")).map(({ type }) => type)).not.toContain("move");
  checkpoints.mockRestore();
  await soon(() => expect(copies).toEqual([true]));
});

import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";

/** What every Bus must do. Delivery may take time, and a message may be a copy. */
export function testBusContract(createBus, { deliveryMs = 1000 } = {}) {
  const newTopic = () => `test.${randomUUID()}`;
  const numbered = (n) => ({ type: "late-logs", activationId: String(n), logs: [] });
  const arrived = (received, expected) =>
    vi.waitFor(() => expect(received).toEqual(expected), { timeout: deliveryMs, interval: 5 });

  async function open() {
    const bus = await createBus();
    onTestFinished(() => bus[Symbol.asyncDispose]());
    return bus;
  }

  async function read(channel, topic) {
    const received = [];
    return { received, subscription: await channel.subscribe(topic, (message) => received.push(message)) };
  }

  test("delivers in the order sent, though the publisher waits for none", async () => {
    const { toControllers } = await open();
    const topic = newTopic();
    const { received } = await read(toControllers, topic);
    const messages = Array.from({ length: 300 }, (_, n) => numbered(n));
    await Promise.all(messages.map((message) => toControllers.publish(topic, message)));
    await arrived(received, messages);
  });

  test("keeps topics apart", async () => {
    const { toControllers } = await open();
    const topics = [newTopic(), newTopic()];
    const readers = await Promise.all(topics.map((topic) => read(toControllers, topic)));
    for (const n of [0, 1, 2, 3]) await toControllers.publish(topics[n % 2], numbered(n));
    await arrived(readers[0].received, [numbered(0), numbered(2)]);
    await arrived(readers[1].received, [numbered(1), numbered(3)]);
  });

  test("carries a call's input unchanged", async () => {
    const { toInvokers } = await open();
    const topic = newTopic();
    const { received } = await read(toInvokers, topic);
    const input = `{"one":1.0,"big":9007199254740993,"text":"${"é😀".repeat(50_000)}"}`;
    const call = {
      type: "invoke",
      replyTo: "c",
      activationId: "a",
      versionId: randomUUID(),
      input,
      env: {},
      acceptedAt: 1,
    };
    await toInvokers.publish(topic, call);
    await arrived(received, [call]);
  });

  test("keeps what is sent while a topic has no reader, and delivers nothing twice", async () => {
    const { toControllers } = await open();
    const topic = newTopic();
    await toControllers.publish(topic, numbered(1));
    const first = await read(toControllers, topic);
    await arrived(first.received, [numbered(1)]);
    await first.subscription[Symbol.asyncDispose]();
    await toControllers.publish(topic, numbered(2));
    const second = await read(toControllers, topic);
    await arrived(second.received, [numbered(2)]);
    expect(first.received).toEqual([numbered(1)]);
  });

  test("goes on after a reader throws", async () => {
    const { toControllers } = await open();
    const topic = newTopic();
    const received = [];
    await toControllers.subscribe(topic, (message) => {
      if (received.push(message) === 1) throw new Error("a faulty reader");
    });
    await Promise.all([1, 2].map((n) => toControllers.publish(topic, numbered(n))));
    await arrived(received, [numbered(1), numbered(2)]);
  });

  test("never runs a reader inside publish", async () => {
    const { toControllers } = await open();
    const topic = newTopic();
    const { received } = await read(toControllers, topic);
    const publishing = toControllers.publish(topic, numbered(1));
    expect(received).toEqual([]);
    await publishing;
    await arrived(received, [numbered(1)]);
  });

  test("refuses to publish once it is closed", async () => {
    const bus = await open();
    await bus[Symbol.asyncDispose]();
    await expect(bus.toControllers.publish(newTopic(), numbered(1))).rejects.toMatchObject({ code: "UNAVAILABLE" });
  });
}

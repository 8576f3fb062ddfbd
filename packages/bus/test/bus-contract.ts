import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test, vi } from "vitest";

/** What every Bus must do. Delivery may take time, and a message may be a copy. */
export function testBusContract(createBus, { deliveryMs = 1000 } = {}) {
  const newTopic = () => `test.${randomUUID()}`;
  const versionId = randomUUID();
  const numbered = (n) => ({
    type: "progress",
    versionId,
    invokerId: "i",
    event: { type: "progress", stage: String(n) },
  });
  const arrived = (received, expected) =>
    vi.waitFor(() => expect(received).toEqual(expected), { timeout: deliveryMs, interval: 5 });

  async function open() {
    const bus = await createBus();
    onTestFinished(() => bus[Symbol.asyncDispose]());
    return bus;
  }

  async function read(channel, topic, from?: number) {
    const [received, positions] = [[], []];
    const receive = (message, position) => received.push(message) && positions.push(position);
    return { received, positions, subscription: await channel.subscribe(topic, receive, from) };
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

  test("carries messages of any size unchanged and in order", async () => {
    const { toControllers } = await open();
    const topic = newTopic();
    const { received } = await read(toControllers, topic);
    const texts = ["small", "é😀\ud800".repeat(500_000), "x".repeat(800_000), "x".repeat(800_000), "last"];
    const messages = texts.map(numbered);
    await Promise.all(messages.map((message) => toControllers.publish(topic, message)));
    await arrived(received, messages);
  });

  test("gives every reader what is sent while it reads, at the position that the publisher was told", async () => {
    const { toControllers } = await open();
    const topic = newTopic();
    await toControllers.publish(topic, numbered(1));
    const [first, second] = [await read(toControllers, topic), await read(toControllers, topic)];
    const positions = await Promise.all([2, 3].map((n) => toControllers.publish(topic, numbered(n))));
    await arrived(first.positions, positions);
    await first.subscription[Symbol.asyncDispose]();
    await toControllers.publish(topic, numbered(4));
    await arrived(second.received, [2, 3, 4].map(numbered));
    expect([first.received, positions[0] < positions[1]]).toEqual([[2, 3].map(numbered), true]);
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

  return { open, read, arrived, numbered, newTopic };
}

import { readdirSync } from "node:fs";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { soon } from "../../../test/support/soon.ts";
import { Standbys } from "../src/guest/standbys.ts";

const sizeOf = (memoryMb) => ({ memoryMb, cpus: 1, diskMb: 0 });

function open({ ended = new Promise(() => {}) } = {}) {
  const folder = folderWith();
  const slots = new Set();
  const made = [];
  async function buildSlot() {
    const slot = { userId: process.getuid(), [Symbol.asyncDispose]: async () => slots.delete(slot) };
    slots.add(slot);
    return slot;
  }
  async function prepare(_, { memoryMb }) {
    made.push(memoryMb);
    return { memoryMb, ended, rest: async () => {} };
  }
  const log = pino({ level: "silent" });
  const standbys = new Standbys({ prepare, network: { buildSlot }, enclosures: { folder }, log });
  onTestFinished(() => standbys[Symbol.asyncDispose]());
  return { standbys, made, held: () => [slots.size, readdirSync(folder).length] };
}

test("two are kept for each of the last three sizes, and closing releases all", async () => {
  const { standbys, made, held } = open();
  for (const memoryMb of [1, 2, 3, 4]) expect(standbys.take(sizeOf(memoryMb))).toBeUndefined();
  await soon(() => expect(made).toEqual([4, 4, 3, 3, 2, 2]));
  {
    await using taken = standbys.take(sizeOf(2));
    expect(taken.vm.memoryMb).toBe(2);
  }
  expect(standbys.take({ ...sizeOf(2), diskMb: 1 })).toBeUndefined();
  expect(standbys.take(sizeOf(3))).toBeUndefined();
  await standbys[Symbol.asyncDispose]();
  expect(held()).toEqual([0, 0]);
});

test("standbys that end as they start are not made for ever", async () => {
  const { standbys, made, held } = open({ ended: Promise.resolve() });
  standbys.take(sizeOf(1));
  await soon(() => expect([made.length, held()]).toEqual([6, [0, 0]]));
  expect(standbys.take(sizeOf(1))).toBeUndefined();
});

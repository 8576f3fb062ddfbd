import { EventEmitter } from "node:events";
import { encodeFrame } from "@fireworks/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Agent } from "../src/agent/agent.ts";
import { InitLink } from "../src/guest/init-link.ts";

const RUNS = { seed: 3, numRuns: 300 };
const [CONTROL, AGENT, STDOUT] = [0, 1, 2];

function chunk(channel, bytes) {
  const prefix = Buffer.from([channel, 0, 0, 0, 0]);
  prefix.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([prefix, Buffer.from(bytes)]);
}

function cut(bytes, places) {
  const ends = [
    0,
    ...places.map((place) => place % (bytes.length + 1)).sort((one, other) => one - other),
    bytes.length,
  ];
  return ends.slice(1).map((end, index) => bytes.subarray(ends[index], end));
}

/** Feeds the bytes to the host's side of a guest's connection, which then ends. */
async function hear(pieces) {
  const socket = Object.assign(new EventEmitter(), { write() {}, resetAndDestroy() {} });
  using link = new InitLink(socket, { ended: new Promise(() => {}) });
  const agent = new Agent(link, 2 ** 20);
  const logs = [];
  agent.onLog = (_, bytes) => logs.push(bytes);
  for (const piece of pieces) socket.emit("data", piece);
  const reply = agent.expect("result", 60_000).catch((error) => error);
  link[Symbol.dispose]();
  return { reply: await reply, logs: Buffer.concat(logs) };
}

test("a result and its logs arrive whole, however the stream is cut", async () => {
  const places = fc.array(fc.nat());
  const holds = async (body, log, inner, outer) => {
    const frame = encodeFrame({ type: "result", status: "success", pending: false }, body);
    const stream = Buffer.concat([chunk(STDOUT, log), ...cut(frame, inner).map((part) => chunk(AGENT, part))]);
    expect(await hear(cut(stream, outer))).toMatchObject({
      reply: { status: "success", body },
      logs: Buffer.from(log),
    });
  };
  await fc.assert(fc.asyncProperty(fc.string({ unit: "grapheme" }), fc.uint8Array(), places, places, holds), RUNS);
});

test("whatever else a guest sends ends in a named error, and never in an exception", async () => {
  const type = fc.constantFrom("result", "failed", "profile", "idle", "parked", "other");
  const frame = fc.tuple(type, fc.dictionary(fc.constantFrom("status", "code", "data", "message"), fc.jsonValue()));
  const piece = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.tuple(fc.nat(4), fc.uint8Array()).map(([channel, bytes]) => chunk(channel, bytes)),
    fc
      .tuple(fc.constantFrom("exited", "killed", "ok", "out-of-memory"), fc.string())
      .map((words) => chunk(CONTROL, Buffer.from(words.join(" ")))),
    frame.map(([name, fields]) => chunk(AGENT, encodeFrame({ ...fields, type: name }))),
    fc.jsonValue().map((header) => chunk(AGENT, encodeFrame([header]))),
  );
  const holds = async (pieces) =>
    expect(["GUEST_PROTOCOL", "GUEST_LOST", "FUNCTION_EXITED", "OUT_OF_MEMORY"]).toContain(
      (await hear(pieces)).reply.code,
    );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => void (await holds(pieces))),
    RUNS,
  );
});

import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  encodeFrame,
  FrameDecoder,
  isGranted,
  parseAllowRule,
  parseExactJson,
  parseSettings,
  USUAL_LIMITS,
} from "../src/index.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe("frames", () => {
  test("survive any cutting of the stream", async () => {
    const text = fc.string({ unit: "grapheme" });
    const frame = fc.record(
      { header: fc.record({ text }, { noNullPrototype: true }), body: text },
      { noNullPrototype: true },
    );
    await fc.assert(
      fc.property(fc.array(frame), fc.integer({ min: 1, max: 40 }), (frames, step) => {
        const stream = Buffer.concat(frames.map(({ header, body }) => encodeFrame(header, body)));
        const decoder = new FrameDecoder(USUAL_LIMITS.resultBytes);
        const decoded = [];
        for (let at = 0; at < stream.length; at += step) decoded.push(...decoder.push(stream.subarray(at, at + step)));
        expect(decoded).toEqual(frames);
      }),
    );
  });

  test("one past the limit is refused from its prefix", () => {
    const prefix = Buffer.alloc(8);
    prefix.writeUInt32BE(USUAL_LIMITS.resultBytes + 1, 4);
    expect(() => new FrameDecoder(USUAL_LIMITS.resultBytes).push(prefix)).toThrow("past the size limit");
  });
});

describe("exact JSON", () => {
  const parse = (text) => parseExactJson(text, "The JSON", USUAL_LIMITS.jsonDepth);

  test("gives every number back as it was written", async () => {
    const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,5})?([eE][+-]?\d{1,3})?$/);
    await fc.assert(
      fc.property(fc.array(fc.oneof(number, fc.string().map(JSON.stringify))), (items) => {
        const text = `{"items":[${items.join()}]}`;
        expect(JSON.stringify(parse(text))).toBe(text);
      }),
    );
  });

  test("drops a BOM, and limits nesting but not brackets in strings", () => {
    const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
    expect(parse('\uFEFF{"a":1}')).toEqual({ a: 1 });
    expect(JSON.stringify(parse(nested(USUAL_LIMITS.jsonDepth)))).toBe(nested(USUAL_LIMITS.jsonDepth));
    expect(() => parse(nested(USUAL_LIMITS.jsonDepth + 1))).toThrow("nests deeper");
    expect(parse(`"\\"${nested(500)}"`)).toBe(`"${nested(500)}`);
  });
});

describe("allow rules", () => {
  test("name a host port or a range", () => {
    expect([" HOST:80", "10.0.0.0/8", "10.1.2.3:443"].map(parseAllowRule)).toEqual([
      { kind: "host", port: 80 },
      { kind: "range", cidr: "10.0.0.0/8" },
      { kind: "range", cidr: "10.1.2.3/32", port: 443 },
    ]);
  });

  test.for([
    ["10.1.2.0/24:443", "10.0.0.0/8", true],
    ["10.1.2.3", "10.1.2.200/24", true],
    ["10.0.0.0/7", "10.0.0.0/8", false],
    ["10.0.0.0/8", "10.0.0.0/8:443", false],
    ["169.254.10.0/24", "0.0.0.0/0", false],
    ["host:80", "0.0.0.0/0", false],
    ["host:80", "host:81", false],
  ])("%s within %s is %s", ([rule, grant, expected]) => {
    expect(isGranted(rule, [grant])).toBe(expected);
  });

  test.for(["host", "host:0", "host:65536", "10.0.0/8", "10.0.0.0/33", "10.0.0.0/8 accept", "::1"])(
    "%s is refused",
    (text) => {
      expect(() => parseAllowRule(text)).toThrow("is not an allow rule");
    },
  );
});

test("settings take any letter case, count empty as unset, and name a bad variable", () => {
  expect(parseSettings({ FW_VMM: " QEMU", FW_EGRESS: "Off", FW_PORT: "" })).toMatchObject({
    vmm: "qemu",
    egress: "off",
    port: 3233,
  });
  expect(() => parseSettings({ FW_PORT: "http" })).toThrow("FW_PORT");
});

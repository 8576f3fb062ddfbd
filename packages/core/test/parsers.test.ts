import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  callersJson,
  checkJson,
  encodeFrame,
  FrameDecoder,
  formToJson,
  inputForJson,
  inputOfRequest,
  inputShapeOf,
  isGranted,
  membersOf,
  parseAllowRule,
  parseExactJson,
  parseOutline,
  parseSettings,
  stringifyOutline,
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

const OUTLINE = { what: "It", maxDepth: 100, maxValues: 10_000, staysText: () => false };

describe("the walk through JSON", () => {
  const succeeds = (work) =>
    Promise.try(work).then(
      () => true,
      () => false,
    );

  test("accepts exactly what JSON.parse does", async () => {
    const piece = fc.constantFrom(...'"\\,:{}[]+-.0129eEtu \t\n\r\0\u00a0é', "", "null", "\\u00e", "\\/", "fals");
    const damaged = fc
      .tuple(fc.json({ stringUnit: "binary-ascii" }), fc.nat(), fc.nat(1), piece)
      .map(([text, place, cut, added]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + added + text.slice(at + cut);
      });
    await fc.assert(
      fc.asyncProperty(fc.oneof(damaged, fc.string({ unit: piece, maxLength: 6 })), async (text) => {
        const isJson = await succeeds(() => JSON.parse(text));
        expect(await succeeds(() => checkJson(text, "It", 100))).toBe(isJson);
        // An outline passes over padding that JSON does not allow, as a body's check does.
        if (text === text.trim()) expect(await succeeds(() => parseOutline(text, OUTLINE))).toBe(isJson);
      }),
      { numRuns: 10_000 },
    );
  });

  test("finds the members that JSON.parse does, as they were written", async () => {
    await fc.assert(
      fc.asyncProperty(fc.dictionary(fc.string(), fc.jsonValue()), fc.nat(2), async (object, indent) => {
        const text = JSON.stringify(object, null, indent);
        const members = [...(await membersOf(text, () => true))].map(([name, json]) => [name, JSON.parse(json)]);
        expect(members).toEqual(Object.entries(JSON.parse(text)));
      }),
    );
    const tricky = String.raw`{"a":1,"b":{"a":2},"\u0061": 1.0 }`;
    expect([...(await membersOf(tricky, (name) => name === "a"))]).toEqual([["a", "1.0"]]);
  });

  test("says where the text goes wrong, and limits nesting", async () => {
    const position = 'It is not valid JSON: "}" is not expected at position 7.';
    await expect(checkJson('{"a":1,}', "It", 2)).rejects.toThrow(position);
    await expect(checkJson('[["a', "It", 2)).rejects.toThrow("it ends early");
    await expect(checkJson("[[[]]]", "It", 2)).rejects.toThrow("nests deeper than 2");
  });

  test("lets other work run while it walks a long text, and finds members across its slices", async () => {
    const object = Object.fromEntries(Array.from({ length: 40_000 }, (_, n) => [`k${n}`, [n, { é: `"${n}` }]]));
    let turns = 0;
    const count = () => {
      turns++;
      turn = setImmediate(count);
    };
    let turn = setImmediate(count);
    const members = await membersOf(JSON.stringify(object), () => true);
    clearImmediate(turn);
    expect(turns).toBeGreaterThan(5);
    expect(`{${[...members].map(([name, json]) => `"${name}":${json}`)}}`).toBe(JSON.stringify(object));
  });
});

describe("an outline", () => {
  test("is written out again as the same value, whichever parts stay text", async () => {
    await fc.assert(
      fc.asyncProperty(fc.jsonValue(), fc.nat(2), fc.integer({ min: 1, max: 9 }), async (value, indent, level) => {
        const text = JSON.stringify(value, null, indent);
        const outline = await parseOutline(text, { ...OUTLINE, staysText: (path) => path.length === level });
        expect(stringifyOutline(outline)).not.toContain("\n");
        expect(JSON.stringify(JSON.parse(stringifyOutline(outline)))).toBe(JSON.stringify(value));
        expect(JSON.stringify(outline)).toBe(JSON.stringify(value));
      }),
    );
  });

  test("keeps the spelling of numbers, and counts only the values that it makes", async () => {
    const text = '{"a":1.0,"b":[1e3,12345678901234567890,-0],"__proto__":2}';
    const rules = { ...OUTLINE, maxValues: 3, staysText: (path) => path[0] === "b" };
    expect(stringifyOutline(await parseOutline(text, rules))).toBe(text);
    await expect(parseOutline(text, { ...OUTLINE, maxValues: 3 })).rejects.toThrow("more than 3 fields");
  });
});

test("a form may have so many fields, and no more", async () => {
  const form = (fields) => Array.from({ length: fields }, (_, index) => `k${index}=1`).join("&");
  expect(Object.keys(JSON.parse(await formToJson(form(20_000))))).toHaveLength(20_000);
  await expect(formToJson(form(20_001))).rejects.toThrow("20000 fields");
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

test("a long body is whole in a Lambda event, wherever its slices end", async () => {
  const text = `"${"😀".repeat(300_000)}\\`;
  const request = { method: "POST", path: "/", query: "", headers: {}, body: Buffer.from(text), sourceIp: "::1" };
  const event = JSON.parse(await inputOfRequest("lambda", request, { jsonDepth: 9 }));
  expect([event.body === text, event.isBase64Encoded]).toEqual([true, false]);
});

test("what a caller sent is found again in the input that was made of it", () => {
  for (const style of ["openwhisk", "lambda", "http"]) {
    for (const bound of ["{}", '{"a":1}', '{ "a": ",é" }']) {
      for (const json of ["{}", '{"a":2.0,"b":"é"}', ...(style === "openwhisk" ? [] : ["[1]", '",a"'])]) {
        const input = inputForJson(style, bound, json, { payloadBytes: 1000 });
        expect(callersJson(input, inputShapeOf(style, bound))).toBe(json);
      }
    }
  }
});

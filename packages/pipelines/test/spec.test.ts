import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeFile } from "@fireworks/core/decode-file";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parsePipespec } from "../src/index.ts";

const EXAMPLES = join(import.meta.dirname, "../../../examples/pipelines");
const example = (name) => readFileSync(join(EXAMPLES, name), "utf8");
const GRAY = example("grayscale.json");

function mistakeIn(text) {
  try {
    parsePipespec("p.json", text);
  } catch (error) {
    return error;
  }
}

test("a pipespec as people save it reads like a clean one, whatever the order of its nodes", () => {
  const outline = ({ nodes, last }) => [nodes.map(({ name, stage, sources }) => [name, stage, sources]), last];
  const { nodes, streams } = JSON.parse(GRAY);
  const reordered = JSON.stringify({ streams, nodes: nodes.toReversed() }, null, 2).replace('"filter",', '"Filter",');
  const saved = `\uFEFF// Gray\n${reordered.replace(/\n}$/, ",\n}")}`.replaceAll("\n", "\r\n");
  expect(outline(parsePipespec("p.json", decodeFile(Buffer.from(saved))))).toEqual(
    outline(parsePipespec("p.json", GRAY)),
  );
  expect(parsePipespec("p.json", example("blend.json"))).toMatchObject({ inputs: 2, last: "encode" });
});

test.for([
  ['"stage": "filter"', '"stage": "filtre"', 'p.json:4:32: There is no stage "filtre"'],
  ['"name": "gray"', '"name": "decode"', 'p.json:4:15: There is already a node named "decode"'],
  ['"lossless"', '"losless"', "p.json:5:67: nodes.2.config.losless: Unrecognized key"],
  ['"src": "decode:frames"', '"src": "gray:frames"', "p.json:4:15: The streams form a cycle: gray -> gray"],
  ['"src": "decode:frames"', '"src": "input_0:chunks"', "p.json:9:39: The types differ: input_0 gives chunks"],
  ['"dst": "gray:frames"', '"dst": "grey:frames"', 'p.json:9:38: There is no node named "grey"'],
  ['"src": "gray:frames"', '"src": "decode:frames"', "p.json:4:15: No stream takes what gray gives"],
  ['"input_0:chunks"', '"input_1:chunks"', "p.json:7:14: The inputs must be numbered from input_0"],
  ['"stage": "encode"', '"stage": "encode", "delivery_function": "split"', "p.json:5:5: split needs a group"],
  ['"streams":', '"streams"', "p.json:7:13: This is not valid JSON"],
])("%s as %s is refused with its place", ([right, wrong, message]) => {
  expect(mistakeIn(GRAY.replace(right, wrong))?.message).toContain(message);
});

test("a damaged pipespec is read, or refused with its place", async () => {
  const texts = globSync("*.json", { cwd: EXAMPLES }).map(example);
  const words = texts.flatMap((text) => text.match(/"[^"]*"/g));
  const junk = fc.oneof(fc.constantFrom(...words, '"__proto__"', '"constructor:frames"'), fc.json({ maxDepth: 1 }));
  const refusesCleanly = fc.property(fc.constantFrom(...texts), fc.nat(), junk, (text, draw, replacement) => {
    let left = draw % text.match(/"[^"]*"/g).length;
    const error = mistakeIn(text.replace(/"[^"]*"/g, (word) => (left-- === 0 ? replacement : word)));
    expect(error?.message ?? "p.json:1:1: ").toMatch(/^p\.json:\d+:\d+: /);
  });
  await fc.assert(refusesCleanly, { seed: 1, numRuns: 500 });
  expect(mistakeIn("[".repeat(100_000)).code).toBe("TOO_LARGE");
});

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseEnvFile } from "../src/project/env-file.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });

const read = (text) => Object.fromEntries(parseEnvFile(text, "vars"));

test.for([
  ["A=pa#ss", "pa#ss"],
  ["A=#1", "#1"],
  ["A=two words # a comment", "two words"],
  ["A= # a comment", ""],
  ["  export A = x=y  ", "x=y"],
  ["A=it's", "it's"],
  [String.raw`A="say \"hi\"" # a comment`, 'say "hi"'],
  [String.raw`A="one\ntwo \\n \d \$ # three"`, "one\ntwo \\n \\d $ # three"],
  [String.raw`A='\n "$B" \'`, '\\n "$B" \\'],
  ['A="one\r\ntwo"\r\n', "one\ntwo"],
  ["# B=1\n\nA=1\nA=2\n", "2"],
])("%j is read as %j", ([text, value]) => {
  expect(read(text)).toEqual({ A: value });
});

test.for([
  ["A=1\nB: hunter2\n", "vars:2: the line is not NAME=VALUE."],
  ['A="1\n2"\nB="hunter2\nC=3\n', "vars:3: the quote is not closed."],
  ['A="hunter2\nB="2"\n', "vars:1: text follows the closing quote."],
  ["=hunter2", "vars:1: the line is not NAME=VALUE."],
])("%j is refused with its line, and not quoted", ([text, message]) => {
  expect(() => read(text)).toThrow(expect.objectContaining({ message }));
});

test("any text comes back from between double quotes", () => {
  const value = fc.string({ unit: fc.constantFrom(..."an\\\"'`#$= \t\né") });
  fc.assert(
    fc.property(value, value, (A, B) => {
      const quoted = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
      expect(read(`A=${quoted(A)} # note\nB=${quoted(B)}`)).toEqual({ A, B });
    }),
  );
});

import { runInNewContext } from "node:vm";
import { CLOSING, OPENING } from "@fireworks/core";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parseScript } from "../node/parse.ts";
import { insertSites, SiteTable } from "../node/sites.ts";
import { Splicer } from "../node/splicer.ts";

function annotated(code: string) {
  const parsed = parseScript("a.js", code, ["commonjs"]);
  const splicer = new Splicer(parsed);
  const table = new SiteTable();
  insertSites({ parsed, splicer, table, placeOf: () => "a.js", isGenerated: () => false });
  return { text: splicer.finish().toString(), table };
}

/** Runs a script, in which `see` notes a function's name and length and calls it. */
function run(code: string, sites = []) {
  const seen = [];
  const handedOver = [];
  const see = (f) => {
    seen.push(`${f.name}/${f.length}`);
    seen.push(typeof f());
    return f;
  };
  const record = (site, value) => {
    for (const { member } of sites[site]) {
      const owner = member?.onPrototype ? value.prototype : value;
      handedOver.push(typeof (member ? Object.getOwnPropertyDescriptor(owner, member.key)[member.slot] : value));
    }
    return value;
  };
  runInNewContext(code, {
    h: null,
    see,
    note: (value) => seen.push(value),
    __fw: Object.assign(record, { wants: () => true }),
  });
  return { seen, handedOver };
}

const { statements } = fc.letrec((tie) => {
  const body = fc.oneof(
    { maxDepth: 3, depthIdentifier: "body" },
    fc.constant(""),
    tie("statements"),
    tie("statements"),
  );
  const directive = fc.constantFrom("", '"use strict";', "'use strict'\n");
  const block = fc
    .tuple(directive, body)
    .map(([first, rest]) => `{${first}note(function () { return this }() === undefined);${rest}}`);
  const fn = fc.oneof(
    ...["() => ", "function () ", "function named(a) ", "async (a, b) => ", "function* () "].map((head) =>
      block.map((text) => head + text),
    ),
    fc.constantFrom("x=>y=>x", "() => ({ m() {} })", "(() => {})", "() => h = () => {}"),
  );
  const inPlace = (forms: string[], filling) =>
    fc.tuple(fc.constantFrom(...forms), filling).map(([form, text]) => `{${form.replace("@", () => text)}}`);
  const statement = fc.oneof(
    inPlace(
      [
        "see(@)",
        "const f = @\nsee(f)",
        "let f = @, g = f; see(g)",
        "var f; f = @\nsee(f)",
        "let f; (f) = @;see(f)",
        "let f; f ??= @;see(f)",
        "let f; f = (0, @);see(f)",
        "const o = {}; o.f = @;see(o.f)",
        "const { f = @ } = {}; see(f)",
        "let f; [f = @] = []; see(f)",
        "let f; ({ f = @ } = {}); see(f)",
        "see((function (f = @) { return f })())",
        "see({ f: @ }.f)",
        "see({ 'a b': @, 1e3() {} }['a b'])",
        "see({ ['c' + 1]: @ }.c1)",
        "see(new (class { f = @\n g })().f)",
        "see(class { static #f = @\n static get f() { return this.#f } }.f)",
        "see(class { static ['c' + 1] = @ }.c1)",
        "see((() => { return(@) })())",
        "see(true ? @ : 0)",
        "for (const f = @; see(f) && false; );",
        "let f = () => {}\n[@].forEach(see); see(f)",
        "let f; f = () => {}\n(see)(@)\nsee(f)",
        "note(1/(@))",
        "note(typeof(@))",
      ],
      fn,
    ),
    inPlace(
      [
        "see(f); function f() @",
        "switch (1) { case 0: function g() {} case 1: function f() @ see(f) }",
        "see({ f() @ }.f)",
        "note(typeof { get f() @, set f(x) {} }.f)",
        "note(typeof new function () @)",
        "note(typeof new { F: function () @ }.F())",
        "const A = class { constructor() @ static name2() {} }; note(A.name); new A()",
        "class A { #p() @ static p(a) { return a.#p } }; see(A.p(new A()))",
        "class A { static { function f() @ see(f) } }",
        "(function () @)()",
      ],
      block,
    ),
  );
  const separator = fc.constantFrom("", "\n", " // note\r\n");
  return {
    statements: fc
      .tuple(fc.array(statement, { minLength: 1, maxLength: 2 }), separator)
      .map(([list, gap]) => list.join(gap)),
  };
});

test("annotation changes no behaviour, no name and no line, and can be taken out again", async () => {
  let functions = 0;
  await fc.assert(
    fc.property(statements, (code) => {
      const { text, table } = annotated(code);
      const { seen, handedOver } = run(text, table.sites);
      expect(seen).toEqual(run(code).seen);
      expect(handedOver.filter((type) => type !== "function")).toEqual([]);
      expect(text.split("\n").length).toBe(code.split("\n").length);
      expect(text.replace(new RegExp(`${RegExp.escape(OPENING)}.*?${RegExp.escape(CLOSING)}`, "g"), "")).toBe(code);
      const names = table.sites.flat().map(({ name }) => name);
      expect(new Set(names).size).toBe(names.length);
      functions += handedOver.length;
    }),
    { seed: 24, numRuns: 400 },
  );
  expect(functions).toBeGreaterThan(1000);
});

test("a function that cannot be handed over is reported, and loops are noted", () => {
  const { table } = annotated("class A { [k]() {} get #x() {} m() { for (;;) f(() => {}) } }; if (a) function g() {}");
  expect(table.skipped.map(({ name }) => name)).toEqual(["anonymous (a.js) #2", "A.#x", "g"]);
  expect(table.sites.flat()).toMatchObject([{ hasLoop: false }, { name: "A.m", hasLoop: true }]);
});

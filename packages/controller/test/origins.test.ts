import * as fc from "fast-check";
import { expect, test } from "vitest";
import { underPrefix } from "../src/ingress/prefix.ts";
import { labelIn, originLabel } from "../src/origins.ts";

const part = fc.string({
  unit: fc.constantFrom("a", "A", "xn", "h", "-", "_", ".", " ", "1", "a".repeat(30)),
  minLength: 1,
  maxLength: 5,
});

test("an origin is a host name that browsers take as it is, and no two functions share one", () => {
  const owners = new Map();
  const property = fc.property(part, part, (namespace, name) => {
    const label = originLabel({ namespace, name });
    expect(label).toMatch(/^(?!xn--)[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$/);
    expect(labelIn(new URL(`http://${label}.localhost`).hostname, "localhost")).toBe(label);
    expect(owners.get(label) ?? [namespace, name]).toEqual([namespace, name]);
    owners.set(label, [namespace, name]);
  });
  return fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("no ordinary host under the domain is an origin", () => {
  for (const host of ["example.com", "console.example.com", "a.b--c.example.com", "a--b.notexample.com"]) {
    expect(labelIn(host, "example.com")).toBeUndefined();
  }
});

test.each([
  ["location", "/new?a=/b", "/fn/app/new?a=/b"],
  ["location", "/fn/app/new", "/fn/app/new"],
  ["location", "http://Here:1/new", "http://Here:1/fn/app/new"],
  ["location", "//elsewhere/new", "//elsewhere/new"],
  ["location", "https://elsewhere/new", "https://elsewhere/new"],
  ["location", "new", "/fn/app/new"],
  ["location", "mailto:a", "mailto:a"],
  ["set-cookie", "a=1; path=/; HttpOnly", "a=1; path=/fn/app; HttpOnly"],
  ["set-cookie", "a=1; Path=/admin", "a=1; Path=/fn/app/admin"],
  ["set-cookie", "a=1", "a=1; Path=/fn/app"],
  ["set-cookie", "__Host-a=1; Path=/; Secure", "__Host-a=1; Path=/; Secure"],
  ["service-worker-allowed", "/", undefined],
])("under a prefix, %s: %s becomes %s", (name, given, sent) => {
  expect(underPrefix(name, given, { prefix: "/fn/app", host: "here:1", isBare: true })).toBe(sent);
});

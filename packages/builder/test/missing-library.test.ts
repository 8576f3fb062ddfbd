import { expect, test } from "vitest";
import { likelyPackage } from "../src/missing-library.ts";

test.for([
  ["libGL.so.1", "libgl1"],
  ["libpq.so.5", "libpq5"],
  ["libX11.so.6", "libx11-6"],
  ["libpango-1.0.so.0", "libpango-1.0-0"],
  ["libgthread-2.0.so.0", "libglib2.0-0t64"],
  ["libnss3.so", "libnss3"],
])("%s is looked for in %s", ([library, name]) => {
  expect(likelyPackage(`ImportError: ${library}: cannot open shared object file: No such file or directory`)).toBe(
    name,
  );
});

test("another failure names no package", () => {
  expect(likelyPackage("Cannot find module 'libpq'")).toBeUndefined();
});

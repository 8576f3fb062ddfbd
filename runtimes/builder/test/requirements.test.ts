import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { logicalLines, possiblePaths, readRequirements } from "../src/python/requirements.ts";

describe("requirements", () => {
  test("read the same however the file was saved", async () => {
    const line = fc.constantFrom("flask", "a[b,c]>=1.0", "x==1 ; python_version < '4'", "--pre");
    const saving = fc.record({
      ending: fc.constantFrom("\n", "\r\n", " # why\r\n\r\n", "\n# a \\\n"),
      encoding: fc.constantFrom("utf8", "utf16le"),
    });
    const property = fc.property(fc.array(line), saving, (lines, { ending, encoding }) => {
      expect(logicalLines(Buffer.from(`\uFEFF${lines.join(ending)}`, encoding))).toEqual(lines);
    });
    await fc.assert(property, { seed: 1 });
  });

  test("include other files of the function, once, and none of the host's", () => {
    const root = folderWith({
      "r.txt": "a \\\n  --hash=sha256:00\n-r more/b.txt",
      "more/b.txt": "b\n-r ../r.txt",
      "out.txt": "-r /etc/hostname",
    });
    expect(readRequirements(root, "r.txt")).toEqual(["a --hash=sha256:00", "b"]);
    expect(() => readRequirements(root, "out.txt")).toThrow("is not a file in the function's folder");
  });

  test.for([
    ["app", []],
    ["app[extra]>=1.0 --hash=sha256:ab", []],
    ["a @ https://example.org/a.zip", []],
    ["git+https://example.org/a@v1#egg=a", []],
    ["--extra-index-url https://example.org/simple", []],
    [".", ["."]],
    ["-e .[web]", ["."]],
    ["./lib ; python_version > '3'", ["./lib"]],
    ["a-1.0-py3-none-any.whl", ["a-1.0-py3-none-any.whl"]],
    ["a @ file:vendor/a", ["vendor/a"]],
    ["-cpins.txt", ["pins.txt"]],
    ["--find-links=wheels", ["wheels"]],
  ])("%s depends on the source's %j", ([line, paths]) => {
    expect(possiblePaths([line])).toEqual(paths);
  });
});

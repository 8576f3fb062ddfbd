import { expect, test } from "vitest";
import { folderWith } from "../../test/support/folder.ts";
import { looksLikeLambda } from "../src/likely-style.ts";

test.for([
  ["params", false],
  ["params: dict[str, Any]", false],
  ["params: dict[str, list[int], Any] | None", false],
  ["params, verbose=False", false],
  ["event, context", true],
  ["event: dict[str, Any], context: Context[int]", true],
])("def main(%s) is guessed rightly, so that it loads only once", ([parameters, isLambda]) => {
  const root = folderWith({ "main.py": `def main(${parameters}) -> dict[str, int]:\n    return {}\n` });
  expect(looksLikeLambda("python", root, { file: "main.py" })).toBe(isLambda);
});

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { Journal } from "../src/resume-log.ts";

test("a journal survives a torn line, and is not taken for another run's", () => {
  const path = join(folderWith(), "out.mp4.journal");
  new Journal(path, "run").note({ id: "whole", result: 1 });
  appendFileSync(path, '\n{"id":"torn","resu');
  new Journal(path, "run").note({ id: "later", result: 2 });
  const resumed = new Journal(path, "run");
  expect(["whole", "torn", "later"].map((id) => resumed.resultOf(id))).toEqual([1, undefined, 2]);
  expect(new Journal(path, "other").resultOf("whole")).toBeUndefined();
});

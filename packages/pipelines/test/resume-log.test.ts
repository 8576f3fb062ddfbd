import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { ResumeLog } from "../src/resume-log.ts";

test("a resume log survives a torn line, and is not taken for another run's", () => {
  const path = join(folderWith(), "out.mp4.journal");
  new ResumeLog(path, "run").note({ id: "whole", result: 1 });
  appendFileSync(path, '\n{"id":"torn","resu');
  new ResumeLog(path, "run").note({ id: "later", result: 2 });
  const resumed = new ResumeLog(path, "run");
  expect(["whole", "torn", "later"].map((id) => resumed.resultOf(id))).toEqual([1, undefined, 2]);
  expect(new ResumeLog(path, "other").resultOf("whole")).toBeUndefined();
});

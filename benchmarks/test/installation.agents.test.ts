import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { isRunning } from "../../test/support/platform.ts";
import { Installation } from "../src/installation.ts";

test("a command that comes while an installation is removed does not start its platform again", async () => {
  const installation = await Installation.start({ FW_VMM: "process" });
  const removed = installation[Symbol.asyncDispose]();
  await expect(installation.up()).rejects.toThrow("has been removed");
  await removed;
  expect([isRunning(installation.status.pid), existsSync(installation.folder)]).toEqual([false, false]);
});

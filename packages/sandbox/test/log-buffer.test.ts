import { LIMITS } from "@fireworks/core";
import { expect, test } from "vitest";
import { LogBuffer } from "../src/agent/log-buffer.ts";

function logsOf(chunks, secrets = []) {
  const agent = {};
  const logs = Object.assign(new LogBuffer(agent), { secrets });
  for (const chunk of chunks) agent.onLog("stdout", Buffer.from(chunk));
  return logs.take().map((line) => line.replace(/^\S+Z /, ""));
}

test("lines, letters and secrets are whole however the output is cut", () => {
  const bytes = [...Buffer.from("Grâce\r\nkey hunter22\nlast")].map((byte) => [byte]);
  expect(logsOf(bytes, ["hunter22"])).toEqual(["stdout: Grâce", "stdout: key ***", "stdout: last"]);
});

test.for(["x", "\n"])("a flood of %j stops at the limit, and says so", (character) => {
  const lines = logsOf(Array(3).fill(character.repeat(LIMITS.logBytes)));
  expect(lines.join("").length).toBeLessThan(LIMITS.logBytes + 100);
  expect(lines.at(-1)).toContain("was dropped");
});

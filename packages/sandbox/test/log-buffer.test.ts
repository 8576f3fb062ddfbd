import { expect, test } from "vitest";
import { LogBuffer } from "../src/agent/log-buffer.ts";

const MAX_BYTES = 2 ** 20;

function logsOf(chunks, secrets = []) {
  const agent = {};
  const logs = Object.assign(LogBuffer.of(agent, MAX_BYTES), { secrets });
  for (const chunk of chunks) agent.onLog("stdout", Buffer.from(chunk));
  return logs.take().map((line) => line.replace(/^\S+Z /, ""));
}

test("lines, letters and secrets are whole however the output is cut", () => {
  const bytes = [...Buffer.from("Grâce\r\nkey hunter22\nlast")].map((byte) => [byte]);
  expect(logsOf(bytes, ["hunter22"])).toEqual(["stdout: Grâce", "stdout: key ***", "stdout: last"]);
});

test.for(["x", "\n"])("a flood of %j stops at the limit, and says so", (character) => {
  const lines = logsOf(Array(3).fill(character.repeat(MAX_BYTES)));
  expect(lines.join("").length).toBeLessThan(MAX_BYTES + 100);
  expect(lines.at(-1)).toContain("was dropped");
});

import { MAX_LEARNING_ROUNDS, NO_LESSONS } from "@fireworks/snapshotter";
import { expect, test } from "vitest";
import { Findings, requireImprovement } from "../src/learning.ts";

test("a rebuild is due once profiles have stopped coming, or have come for long", () => {
  const findings = new Findings(NO_LESSONS);
  expect(findings.isDue(1e9)).toBe(false);
  findings.add("first", 0);
  expect([findings.isDue(1000), findings.isDue(3000)]).toEqual([false, true]);
  for (let now = 1000; now <= 19_000; now += 1000) findings.add(`at ${now}`, now);
  expect([findings.isDue(19_500), findings.isDue(20_000)]).toEqual([false, true]);
});

test("what the snapshot has already, or more than fits, causes no rebuild", () => {
  const findings = new Findings({ profiles: ["known"], rounds: 1 });
  findings.add("known", 0);
  findings.add("x".repeat(2 ** 20), 0);
  expect(findings.isDue(1e9)).toBe(false);
});

test("rebuilds end, whatever clones go on sending", () => {
  const findings = new Findings(NO_LESSONS);
  const rounds = [];
  for (let index = 0; index < 20; index++) {
    findings.add(`profile ${index}`, 0);
    if (findings.isDue(1e9)) rounds.push(findings.beginRound());
  }
  expect(rounds).toHaveLength(MAX_LEARNING_ROUNDS);
  expect(rounds[1]).toEqual({ profiles: ["profile 0", "profile 1"], rounds: 2 });
});

test("a snapshot that compiled nothing new, or came with a new warning, is refused", () => {
  const old = { warnings: ["as before"], jit: {} };
  const jit = { learnt: [{ name: "f", types: [] }] };
  expect(() => requireImprovement(old, { warnings: ["as before"], jit })).not.toThrow();
  expect(() => requireImprovement(old, { warnings: [], jit: { learnt: [] } })).toThrow("Nothing that live calls");
  expect(() => requireImprovement(old, { warnings: ["Compilation failed"], jit })).toThrow("Compilation failed");
});

import { expect, test } from "vitest";
import { Guest, useAgent } from "./guest.ts";

useAgent();

const TIER = `const tier = (f) => {
  require("v8").setFlagsFromString("--allow-natives-syntax");
  const answer = new Function("f", "return %ActiveTierIsTurbofan(f)")(f);
  require("v8").setFlagsFromString("--no-allow-natives-syntax");
  return answer;
};`;

test("the host's whole sequence leaves a function in TurboFan after the restore", async () => {
  const guest = await Guest.start();
  expect(await guest.ask({ type: "prepare", numba: false })).toEqual({ type: "done" });
  expect(await guest.snapshot()).toEqual({
    type: "parked",
    jit: { compiled: [], skipped: [] },
    warnings: [],
    hasAfterRestoreHooks: false,
  });
  const source = `${TIER}
    function sumOfSquares(n) { let s = 0; for (let i = 1; i <= n; i++) s += i * i; return s; }
    function main(p) { return p.probe ? { turbofan: tier(sumOfSquares) } : { sum: sumOfSquares(p.n) } }`;
  expect(await guest.load({ "sum.js": source })).toEqual({ type: "loaded", handler: "main", style: "openwhisk" });
  await guest.warmUp({ n: 100 });
  expect((await guest.snapshot()).jit).toEqual({
    compiled: ["sumOfSquares", "main"],
    skipped: [{ name: "tier", reason: "no warm-up call reached it" }],
  });
  expect(await guest.call({ probe: true })).toEqual({ turbofan: true });
  expect(await guest.invoke({ n: 1000 })).toMatchObject({ value: { sum: 333_833_500 }, pending: false });
  expect(guest.logs).toBe("");
});

import * as fc from "fast-check";
import { expect, test } from "vitest";
import { stateAt } from "../src/qemu/saved-clocks.ts";

const RUNS = { seed: 3, numRuns: 300 };
const STOPPED_AT_MS = 1_800_000_000_000;
const YEAR_MS = 365 * 86_400_000;
const TSC_KHZ = 2_499_998;
const EMULATED = { stoppedAtMs: STOPPED_AT_MS, emulatedTscKhz: TSC_KHZ };
const ON_KVM = { stoppedAtMs: STOPPED_AT_MS };

const noise = fc.uint8Array({ maxLength: 200 });
const counter = fc.bigInt(0n, 2n ** 62n);
const guests = fc.record({ before: noise, after: noise, ticks: counter, timerNs: counter, kvmNs: counter });

function section(name: string, version: number, counters: bigint[]): Buffer {
  const numbers = Buffer.alloc(8 + 8 * counters.length);
  numbers.writeUInt32BE(version, 4);
  for (const [index, value] of counters.entries()) numbers.writeBigUInt64BE(value, 8 + 8 * index);
  return Buffer.concat([Buffer.of(0x04, 0, 0, 0, 7, name.length), Buffer.from(name), numbers]);
}

function stateOf({ before, after, ticks, timerNs, kvmNs }): Buffer {
  const timer = section("timer", 2, [ticks, 0n, timerNs]);
  // The same name and version, but not at the start of a section.
  const decoy = Buffer.concat([Buffer.of(0), timer.subarray(1)]);
  return Buffer.concat([before, decoy, timer, section("kvmclock", 1, [kvmNs]), after]);
}

test("the clocks that the guest reads gain the time since it stopped, and no other byte changes", async () => {
  const property = fc.property(guests, fc.bigInt(0n, BigInt(10 * YEAR_MS)), (guest, elapsedMs) => {
    const state = stateOf(guest);
    const nowMs = STOPPED_AT_MS + Number(elapsedMs);
    const elapsedNs = elapsedMs * 1_000_000n;
    const ticks = guest.ticks + elapsedMs * BigInt(TSC_KHZ);
    const timerNs = guest.timerNs + elapsedNs;
    // The decoy is made from the timer section, but must stay as it was.
    const upToTimer = guest.before.length + section("timer", 2, [0n, 0n, 0n]).length;
    const advanced = stateOf({ ...guest, ticks, timerNs }).subarray(upToTimer);
    expect(stateAt({ state, clock: EMULATED }, nowMs)).toEqual(Buffer.concat([state.subarray(0, upToTimer), advanced]));
    expect(stateAt({ state, clock: ON_KVM }, nowMs)).toEqual(stateOf({ ...guest, kvmNs: guest.kvmNs + elapsedNs }));
    expect(state).toEqual(stateOf(guest));
  });
  await fc.assert(property, RUNS);
});

test("a wall clock that has been set back leaves the clocks as they were", async () => {
  const clocks = fc.constantFrom(EMULATED, ON_KVM);
  const property = fc.property(guests, clocks, fc.integer({ min: 0, max: YEAR_MS }), (guest, clock, backMs) => {
    const state = stateOf(guest);
    expect(stateAt({ state, clock }, STOPPED_AT_MS - backMs)).toEqual(state);
  });
  await fc.assert(property, RUNS);
});

test("a state that ends before its clocks do is left as it is", async () => {
  const property = fc.property(noise, counter, fc.nat(), (before, ticks, place) => {
    const whole = Buffer.concat([before, section("timer", 2, [ticks, 0n, ticks])]);
    const state = whole.subarray(0, place % whole.length);
    expect(stateAt({ state, clock: EMULATED }, STOPPED_AT_MS + YEAR_MS)).toEqual(state);
  });
  await fc.assert(property, RUNS);
});

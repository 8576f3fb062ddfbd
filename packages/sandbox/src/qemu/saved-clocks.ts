/**
 * QEMU stops a guest's clocks with the guest, and has no command that sets them. It does keep them in its saved state,
 * so the time that has passed since the snapshot is added there, in the copy that a new QEMU is given to load.
 *
 * The state holds a section for each device. Numbers are big-endian.
 *
 *   u8 0x04, u32 section id, u8 length of name, name, u32 instance, u32 version, the device's fields, ...
 *
 * A section does not say how long it is, so there is no walking from one to the next. It is found by its header.
 *
 *   timer, version 2:     i64 ticks of the emulated time-stamp counter, 8 unused bytes, i64 nanoseconds of the clock
 *                         that emulated timers run on
 *   kvmclock, version 1:  u64 nanoseconds
 */
import { readFileSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FwError } from "@fireworks/core";
import { z } from "zod";
import { SNAPSHOT_FILES } from "../machine.ts";

/** Holds a `ClockRecord`, beside the state. */
const RECORD_FILE = "clock.json";
const FULL_SECTION = 0x04;
/** The section's type and id, which come before its name. */
const PREFIX_BYTES = 5;
const COUNTER_BYTES = 8;
const NS_PER_MS = 1_000_000;

const ClockRecord = z.object({
  /** The host's wall clock when the guest stopped. No other clock lasts through a reboot of the host. */
  stoppedAtMs: z.int(),
  /**
   * For an emulated guest, the rate of the time-stamp counter that its kernel was told as it booted. The host's rate is
   * measured anew at each start of the platform, and over days the small difference would add up to seconds.
   */
  emulatedTscKhz: z.int().optional(),
});
export type ClockRecord = z.infer<typeof ClockRecord>;

/** A 64-bit number in the state, and how much it grows in a millisecond. */
interface Counter {
  offset: number;
  perMs: number;
}

export interface SavedGuest {
  state: Buffer;
  clock: ClockRecord;
}

export function readSavedGuest(folder: string): SavedGuest {
  return {
    state: readFileSync(join(folder, SNAPSHOT_FILES.state)),
    clock: ClockRecord.parse(JSON.parse(readFileSync(join(folder, RECORD_FILE), "utf8"))),
  };
}

/** Completes the snapshot in `folder`. One whose clones would wake with the wrong time is refused. */
export async function recordClock(folder: string, clock: ClockRecord): Promise<void> {
  const state = await readFile(join(folder, SNAPSHOT_FILES.state));
  if (findCounters({ state, clock }).length === 0) {
    throw new FwError("VMM_BAD_REPLY", "QEMU saved the guest's clocks in a form that Fireworks does not know.");
  }
  await writeFile(join(folder, RECORD_FILE), JSON.stringify(clock), { mode: 0o444 });
}

/**
 * The state as it would be had the guest's clocks run on until `nowMs`. A state that has no clocks is damaged, and is
 * returned as it is, for QEMU to refuse in its own words.
 */
export function stateAt(saved: SavedGuest, nowMs: number): Buffer {
  // The host's wall clock can be set back, but a guest's monotonic clock must never go back.
  const elapsedMs = BigInt(Math.max(0, nowMs - saved.clock.stoppedAtMs));
  const state = Buffer.from(saved.state);
  for (const { offset, perMs } of findCounters(saved)) {
    const advanced = state.readBigUInt64BE(offset) + elapsedMs * BigInt(perMs);
    state.writeBigUInt64BE(BigInt.asUintN(64, advanced), offset);
  }
  return state;
}

function findCounters({ state, clock }: SavedGuest): Counter[] {
  if (clock.emulatedTscKhz === undefined) {
    const kvmClock = findFields(state, "kvmclock", 1, COUNTER_BYTES);
    return kvmClock === undefined ? [] : [{ offset: kvmClock, perMs: NS_PER_MS }];
  }
  const timer = findFields(state, "timer", 2, 3 * COUNTER_BYTES);
  if (timer === undefined) return [];
  // The guest reads the time from the first. The second makes the timer interrupt that it had asked for come due.
  return [
    { offset: timer, perMs: clock.emulatedTscKhz },
    { offset: timer + 2 * COUNTER_BYTES, perMs: NS_PER_MS },
  ];
}

/** Where the fields of a device's first instance begin, if the state holds at least `fieldBytes` of them. */
function findFields(state: Buffer, name: string, version: number, fieldBytes: number): number | undefined {
  const instanceAndVersion = Buffer.alloc(8);
  instanceAndVersion.writeUInt32BE(version, 4);
  const header = Buffer.concat([Buffer.of(name.length), Buffer.from(name), instanceAndVersion]);
  for (let at = state.indexOf(header); at >= 0; at = state.indexOf(header, at + 1)) {
    const fields = at + header.length;
    if (state[at - PREFIX_BYTES] === FULL_SECTION && fields + fieldBytes <= state.length) return fields;
  }
  return undefined;
}

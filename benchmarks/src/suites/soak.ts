import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { randomInt } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { inParallel, regularly } from "@fireworks/core";
import { run } from "@fireworks/native";
import { ON_DEMAND } from "../contenders/factors.ts";
import { Installation } from "../installation.ts";
import { workloadPath } from "../measure.ts";
import { atMost, type Row } from "../report/section.ts";
import type { Suite } from "./suite.ts";

const CALLS = 20_000;
const PHASES = 10;
/** One call in so many gets a fresh clone, and one in so many is asynchronous. */
const EVERY = 10;
const AT_ONCE = 4;
const KILL_EVERY_MS = 2500;
/** Low enough to be reached, so that the disk can show whether it stays flat. */
const RECORDS_KEPT = 4000;
const SETTLE_MS = 1500;
const RECORD_MS = 120_000;
const BY_A_KILL = ["VMM_EXITED", "GUEST_LOST", "INVOKER_LOST"];

interface Ending {
  result: unknown;
  reason: string | undefined;
}

async function recordOf(platform: Installation, activationId: string): Promise<Ending> {
  for (const deadline = Date.now() + RECORD_MS; ; await sleep(100)) {
    try {
      type Stored = { response: { result: unknown }; failure?: { code: string } };
      const { response, failure } = await platform.api<Stored>("GET", `namespaces/_/activations/${activationId}`);
      return { result: response.result, reason: failure?.code };
    } catch (error) {
      // There is no record until the call has ended, so a failure counts only at the deadline.
      if (Date.now() > deadline) throw error;
    }
  }
}

async function holdings({ status: { pid }, home }: Installation): Promise<Row> {
  const [, kilobytes] = /^RssAnon:\s+(\d+)/m.exec(await readFile(`/proc/${pid}/status`, "utf8")) ?? [];
  return {
    "memory, MB": Number(kilobytes) / 1024,
    descriptors: (await readdir(`/proc/${pid}/fd`)).length,
    "disk, MB": Number.parseInt(await run("du", ["-sk", home]), 10) / 1024,
  };
}

export const soak: Suite = async (stack, { say }) => {
  const platform = stack.use(
    await Installation.start({ FW_LIMIT_RECORDS: String(RECORDS_KEPT), FW_IDLE_SECONDS: "1" }),
  );
  for (const [name, flags] of Object.entries({ fresh: ON_DEMAND, warm: ["--spares", "0"] })) {
    await platform.deploy(workloadPath("echo.js"), "--name", name, "--warmup", '{"id":1}', ...flags);
  }
  const counts = { answered: 0, "ended by a kill": 0, restores: 0, "VMMs killed": 0 };
  function account(id: number, { result, reason }: Ending): void {
    if (reason) ok(BY_A_KILL.includes(reason), `Call ${id} failed: ${JSON.stringify(result)}`);
    else deepStrictEqual(result, { id });
    counts[reason ? "ended by a kill" : "answered"]++;
  }
  const accept = async (name: string, id: number): Promise<string> =>
    (await platform.api<{ activationId: string }>("POST", `namespaces/_/actions/${name}`, { id })).activationId;
  async function call(id: number): Promise<void> {
    if (id % EVERY === 1) return account(id, await recordOf(platform, await accept("warm", id)));
    const { headers, text } = await platform.exchange(id % EVERY === 0 ? "fresh" : "warm", { id });
    const result = JSON.parse(text);
    if (headers["x-fw-start"] === "snapshot") counts.restores++;
    if (id % EVERY === 0) {
      deepStrictEqual((await recordOf(platform, String(headers["x-fw-activation-id"]))).reason, result.reason);
    }
    account(id, { result, reason: result.reason });
  }
  async function killOne(): Promise<void> {
    const pids = await platform.vmmPids();
    if (pids.length === 0) return;
    process.kill(pids[randomInt(pids.length)] as number, "SIGKILL");
    counts["VMMs killed"]++;
  }

  const rows: Row[] = [];
  const perPhase = CALLS / PHASES;
  for (let done = 0; done < CALLS; done += perPhase) {
    {
      // A kill fails if the chosen VMM has just ended by itself, which does no harm.
      await using _ = regularly(KILL_EVERY_MS, killOne, () => {});
      await inParallel(perPhase, AT_ONCE, (index) => call(done + index));
    }
    await sleep(SETTLE_MS);
    rows.push({ calls: done + perPhase, ...counts, ...(await holdings(platform)) });
    say(`  ${done + perPhase} calls`);
  }
  strictEqual(counts.answered + counts["ended by a kill"], CALLS);

  const inFlight = await Promise.all(Array.from({ length: 20 }, (_, id) => accept("fresh", id)));
  process.kill(platform.status.pid, "SIGKILL");
  await sleep(SETTLE_MS);
  await platform.up();
  for (const [id, activationId] of inFlight.entries()) account(id, await recordOf(platform, activationId));
  rows.push({ calls: CALLS + inFlight.length, ...counts });

  const most = (column: string, from: number, to: number): number =>
    Math.max(...rows.slice(from, to).map((row) => Number(row[column])));
  const growth = (column: string): number => most(column, PHASES - 3, PHASES) / most(column, PHASES - 6, PHASES - 3);
  return [
    {
      id: "soak",
      title: "Soak",
      method: `Echo calls, ${AT_ONCE} at a time, while a random VMM is killed every ${KILL_EVERY_MS / 1000} s. Each must be answered rightly, or fail by name for a kill. Holdings are the platform's own, at rest, with ${RECORDS_KEPT} records kept. The last row follows a kill -9 of the platform with asynchronous calls open.`,
      rows,
      targets: ["memory, MB", "descriptors", "disk, MB"].map((column) =>
        atMost(`${column}: peak of the last three phases / of the three before`, growth(column), 1.1),
      ),
    },
  ];
};

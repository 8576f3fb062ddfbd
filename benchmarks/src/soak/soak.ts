import { randomInt } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { inParallel, regularly } from "@fireworks/core";
import { run } from "@fireworks/native";
import { Installation } from "../installation.ts";
import { atMost, type Row } from "../report/section.ts";
import type { BenchOptions, Suite } from "../suites/suite.ts";
import { type Kind, Tenant } from "./tenant.ts";

const TENANTS = ["north", "south", "west"];
const AT_ONCE = 12;
const KILL_EVERY_MS = 2500;
/** Time for a killed process to end, or for idle clones to go. */
const SETTLE_MS = 2500;

interface Plan {
  phases: number;
  callsPerPhase: number;
  /** What to kill in this phase, beside clones. It resolves when that runs again. */
  upsetFor(phase: number): (() => Promise<unknown>) | undefined;
}

function kindOf(id: number): Kind {
  if (id % 500 === 0) return "restored";
  const slot = id % 20;
  if (slot < 10) return "blocking";
  if (slot < 16) return "web";
  if (slot < 18) return "asynchronous";
  return slot === 18 ? "sequence" : "asynchronous sequence";
}

/** The limit on records is reached, so that the disk can show whether it stays flat, yet a phase's are all kept. */
const settingsFor = (callsPerPhase: number): NodeJS.ProcessEnv => ({
  FW_LIMIT_RECORDS: String(2 * callsPerPhase),
  FW_IDLE_SECONDS: "2",
});

async function holdings({ status: { pid }, home }: Installation): Promise<Row> {
  const [, kilobytes] = /^RssAnon:\s+(\d+)/m.exec(await readFile(`/proc/${pid}/status`, "utf8")) ?? [];
  return {
    "memory, MB": Number(kilobytes) / 1024,
    descriptors: (await readdir(`/proc/${pid}/fd`)).length,
    "disk, MB": Number.parseInt(await run("du", ["-sk", home]), 10) / 1024,
  };
}

async function killPlatform(platform: Installation): Promise<void> {
  process.kill(platform.status.pid, "SIGKILL");
  await sleep(SETTLE_MS);
  await platform.up();
}

async function runPhases(platform: Installation, plan: Plan, say: BenchOptions["say"]): Promise<Row[]> {
  const tenants: Tenant[] = [];
  for (const name of TENANTS) tenants.push(await Tenant.create(platform, name));
  const counts = { "ended by a kill": 0, "clones killed": 0, "other kills": 0 };
  async function killClone(): Promise<void> {
    const pids = await platform.vmmPids();
    if (pids.length === 0) return;
    process.kill(pids[randomInt(pids.length)] as number, "SIGKILL");
    counts["clones killed"]++;
  }

  async function runPhase(phase: number): Promise<void> {
    // A kill fails if the chosen clone has just ended by itself, which does no harm.
    await using _ = regularly(KILL_EVERY_MS, killClone, () => {});
    const upset = plan.upsetFor(phase);
    const upsetAt = randomInt(plan.callsPerPhase);
    await inParallel(plan.callsPerPhase, AT_ONCE, async (index) => {
      if (upset && index === upsetAt) {
        await upset();
        counts["other kills"]++;
      }
      const id = phase * plan.callsPerPhase + index;
      await tenants[id % tenants.length]?.call(id, kindOf(id));
    });
  }

  const rows: Row[] = [];
  for (let phase = 0; phase < plan.phases; phase++) {
    await runPhase(phase);
    for (const tenant of tenants) counts["ended by a kill"] += await tenant.checkRecords();
    await sleep(SETTLE_MS);
    const accepted = (phase + 1) * plan.callsPerPhase;
    const refused = tenants.reduce((sum, tenant) => sum + tenant.refused, 0);
    rows.push({ accepted, ...counts, "sent again": refused, ...(await holdings(platform)) });
    say(`  ${accepted} calls`);
  }
  return rows;
}

const METHOD = `Echo calls from ${TENANTS.length} tenants, ${AT_ONCE} at a time: half blocking, three tenths to a web app, a tenth asynchronous, and a tenth sequences. A random clone is killed every ${KILL_EVERY_MS / 1000} s. A request that gets no id is sent again. After each row's calls, every id must have exactly one record, with the right answer or a failure that names a kill.`;

export const soak: Suite = async (stack, { say }) => {
  const callsPerPhase = 10_000;
  const platform = stack.use(await Installation.start(settingsFor(callsPerPhase)));
  const upsetFor: Plan["upsetFor"] = (phase) => (phase < 8 ? () => killPlatform(platform) : undefined);
  const rows = await runPhases(platform, { phases: 20, callsPerPhase, upsetFor }, say);

  const peak = (column: string, part: Row[]): number => Math.max(...part.map((row) => Number(row[column])));
  const growth = (column: string): number => peak(column, rows.slice(-5)) / peak(column, rows.slice(-10, -5));
  return [
    {
      id: "soak",
      title: "Soak",
      method: `${METHOD} In each of the first 8 rows the platform is killed at a random call. One process serves the rest, so that its holdings at rest can show a leak.`,
      rows,
      targets: ["memory, MB", "descriptors", "disk, MB"].map((column) =>
        atMost(`${column}: peak of the last five rows / of the five before`, growth(column), 1.1),
      ),
    },
  ];
};

export const soakOnServices: Suite = async (stack, { say }) => {
  const callsPerPhase = 1000;
  const services = stack.use(await Installation.create());
  const variables = await services.startServices(stack);
  const platform = stack.use(await Installation.start({ ...variables, ...settingsFor(callsPerPhase) }));
  async function killService(name: string): Promise<void> {
    const { pid } = JSON.parse(await readFile(join(services.home, "services", name, "process.json"), "utf8"));
    process.kill(pid, "SIGKILL");
    await sleep(SETTLE_MS);
    await services.json("services", "up", name);
  }
  const upsets = [() => killPlatform(platform), () => killService("kafka"), () => killService("couchdb")];
  const upsetFor: Plan["upsetFor"] = (phase) => upsets[phase % upsets.length];
  return [
    {
      id: "soak-services",
      title: "Soak on Kafka and CouchDB",
      method: `${METHOD} In each row the platform, Kafka or CouchDB, by turns, is killed at a random call.`,
      rows: await runPhases(platform, { phases: 9, callsPerPhase, upsetFor }, say),
    },
  ];
};

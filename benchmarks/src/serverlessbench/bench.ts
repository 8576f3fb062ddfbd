import { deepStrictEqual, ok } from "node:assert";
import { formatTable } from "../format-bench.ts";
import { spread, timed } from "../measure.ts";
import { DEVICES, PASSWORD } from "./actions.ts";
import { type Activation, Applications } from "./applications.ts";

/** As in the paper, every call gets an untouched clone, made when it is needed. */
const ON_DEMAND = { fresh: true, spares: 0 };
const VARIANTS = { snapshots: {}, booted: { FW_SNAPSHOTS: "off" }, processes: { FW_VMM: "process" } };
const MEASURED = /^(?!alexa-fact|alexa-reminder)(?:alexa|wage)-/;
const CHAIN_STEPS = 100;
const PAYLOAD_BYTES = [1024, 1_000_000, 5_000_000];
const TARGET = 25;

type Variant = keyof typeof VARIANTS;

/** Start-up is summed over a run's actions. Execution is each one's own time, without its waits for the others. */
interface Breakdown {
  startUpMs: number;
  executionMs: number;
  otherMs: number;
  totalMs: number;
}

export interface ApplicationsReport {
  vmm: string;
  accel: string;
  rounds: number;
  applications: Record<string, Partial<Record<Variant, Breakdown>>>;
  stages: Record<string, string>;
  chains: { name: string; ms: number }[];
}

type Span = [from: number, to: number];

const startUpOf = ({ timing }: Activation): number => timing.network + timing.restore + timing.wake;
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The time in which at least one of the spans lies. */
function covered(spans: Span[]): number {
  let reached = Number.NEGATIVE_INFINITY;
  return sum(
    spans
      .toSorted(([one], [other]) => one - other)
      .map(([from, to]) => {
        const added = Math.max(0, to - Math.max(from, reached));
        reached = Math.max(reached, to);
        return added;
      }),
  );
}

/** `callees` names the actions that each one waits for. Other time is that in which none starts up or runs. */
function breakDown(began: number, all: Activation[], callees: Record<string, RegExp>): Breakdown {
  const functions = all.filter(({ startKind }) => startKind !== undefined);
  const lifeOf = (one: Activation): Span => [one.start - startUpOf(one), one.end];
  const waitOf = ({ name }: Activation): number =>
    covered(
      functions
        .filter((other) => callees[name]?.test(other.name))
        .map((callee) => [lifeOf(callee)[0] - callee.timing.queue, callee.end]),
    );
  const totalMs = Math.max(...functions.map(({ end }) => end)) - began;
  return {
    startUpMs: sum(functions.map(startUpOf)),
    executionMs: sum(functions.map((one) => one.end - one.start - waitOf(one))),
    otherMs: totalMs - covered(functions.map(lifeOf)),
    totalMs,
  };
}

const RUNS: Record<string, (applications: Applications, round: number) => Promise<Breakdown>> = {
  async "Alexa skills"(applications) {
    const began = Date.now();
    const speech = await applications.say(`open smarthome to I love ${PASSWORD}`);
    ok(speech.includes(DEVICES.map((device) => `${device}: switch ON`).join(", ")), speech);
    const callees = { "alexa-frontend": /interact/, "alexa-interact": /smarthome/, "alexa-smarthome": /-home-/ };
    return breakDown(began, await applications.activationsSince(began, 8), callees);
  },
  async "data analysis"(applications, round) {
    const began = Date.now();
    await applications.invoke("wage-insert", {
      id: 100 + round,
      name: "new",
      role: "staff",
      base: 3000,
      merit: 2000,
      operator: round,
    });
    // Three to insert, then the trigger, the sequence and its six steps.
    const all = await applications.activationsSince(began, 11);
    const { statistics } = (await applications.couch.use("wage-statistics").get("statistics")) as {
      statistics?: { statistics: { total: number } };
    };
    deepStrictEqual(
      statistics?.statistics.total,
      sum(applications.seeded.map(({ base, merit }) => base + merit + 1500)) + 6500 * (round + 1),
    );
    return breakDown(began, all, { "wage-format": /db-writer/ });
  },
};

export async function benchApplications(rounds: number, say: (line: string) => void): Promise<ApplicationsReport> {
  await using stack = new AsyncDisposableStack();
  const open = async (variant: Variant): Promise<[Variant, Applications]> => {
    say(`Deploying on ${variant}`);
    const applications = await Applications.open(stack, VARIANTS[variant]);
    await applications.deploy(MEASURED, ON_DEMAND);
    await applications.connectAnalysis();
    return [variant, applications];
  };
  const platforms = [await open("snapshots"), await open("booted"), await open("processes")] as const;
  const [[, own]] = platforms;

  const applications: ApplicationsReport["applications"] = {};
  for (const [name, run] of Object.entries(RUNS)) {
    const runs: Record<Variant, Breakdown[]> = { snapshots: [], booted: [], processes: [] };
    say(`Measuring ${name}`);
    for (let round = 0; round < rounds; round++) {
      for (const [variant, platform] of platforms) runs[variant].push((await timed(() => run(platform, round))).value);
    }
    const middle = (all: Breakdown[]) => all.toSorted((one, other) => one.totalMs - other.totalMs)[all.length >> 1];
    applications[name] = Object.fromEntries(Object.entries(runs).map(([variant, all]) => [variant, middle(all)]));
  }
  const stages = { ...own.stages };
  say("Measuring chains");
  const { vmm, accel } = own.platform.status;
  return { vmm, accel, rounds, applications, stages, chains: await measureChains(own, rounds) };
}

async function measureChains(applications: Applications, rounds: number): Promise<ApplicationsReport["chains"]> {
  const chains: ApplicationsReport["chains"] = [];
  const measure = async (name: string, run: () => Promise<number>): Promise<void> => {
    const times = [];
    for (let round = 0; round < rounds; round++) times.push(await run());
    chains.push({ name, ms: spread(times).median });
  };
  const longChain = async (): Promise<number> => {
    const { value, ms } = await timed(() => applications.invoke("long", { n: 0 }));
    deepStrictEqual(value, { n: CHAIN_STEPS });
    return ms;
  };
  await applications.deploy(/^addOne$/, ON_DEMAND);
  await applications.platform.json("sequence", "long", ...Array<string>(CHAIN_STEPS).fill("addOne"));
  await measure(`${CHAIN_STEPS} steps, a fresh clone for each`, longChain);
  await applications.deploy(/^(?:addOne|send|receive)$/, {});
  await applications.platform.json("sequence", "pass", "send", "receive");
  await measure(`${CHAIN_STEPS} steps, clones kept warm`, longChain);
  for (const bytes of PAYLOAD_BYTES) {
    await measure(`${bytes} bytes from one step to the next`, async () => {
      const result = await applications.invoke<{ bytes: number; comTime: number }>("pass", { bytes });
      deepStrictEqual(result.bytes, bytes);
      return result.comTime;
    });
  }
  return chains;
}

export function formatApplicationsBench({
  vmm,
  accel,
  rounds,
  applications,
  stages,
  chains,
}: ApplicationsReport): string {
  const sections = Object.entries(applications).flatMap(([name, variants]) => {
    const rows = Object.entries(variants).map(([variant, times]) => [
      variant,
      ...Object.values(times).map((ms) => ms.toFixed(0)),
    ]);
    const ratio = (variants.booted?.startUpMs ?? Number.NaN) / (variants.snapshots?.startUpMs ?? Number.NaN);
    const verdict = `  start-up, booted / snapshots: ${ratio.toFixed(1)} x; target ${TARGET}: ${ratio >= TARGET ? "met" : "missed"}`;
    return ["", formatTable([[name, "start-up", "execution", "other", "end to end"], ...rows]), verdict];
  });
  return [
    `${vmm} (${accel}); processes run at native speed. Milliseconds, of the median of ${rounds} runs.`,
    ...sections,
    ...["", formatTable(Object.entries(stages).sort())],
    ...["", formatTable(chains.map(({ name, ms }) => [name, ms.toFixed(0)]))],
  ].join("\n");
}

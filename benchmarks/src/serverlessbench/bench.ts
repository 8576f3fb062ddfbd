import { deepStrictEqual, ok } from "node:assert";
import { PARTS } from "../contenders/contender.ts";
import { quiet, spread, sum, timed } from "../measure.ts";
import { atLeast, type Chart, type Row, type Target } from "../report/section.ts";
import type { BenchOptions, Suite } from "../suites/suite.ts";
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

type Span = [from: number, to: number];

const startUpOf = ({ timing }: Activation): number => timing.network + timing.restore + timing.wake;

/** The time in which at least one of the spans lies. */
function covered(spans: Span[]): number {
  let reached = Number.NEGATIVE_INFINITY;
  let total = 0;
  for (const [from, to] of spans.toSorted(([one], [other]) => one - other)) {
    total += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return total;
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

export const APPLICATIONS_CHART: Chart = {
  kind: "bars",
  label: "variant",
  values: PARTS,
  unit: "ms",
  facet: "workload",
};

/** Each row is the run whose time from end to end is the median. `own` is the platform with snapshots. */
export async function measureApplications(
  stack: AsyncDisposableStack,
  { rounds, say }: BenchOptions,
  settings: NodeJS.ProcessEnv = {},
  memoryMb?: number,
): Promise<{ rows: Row[]; targets: Target[]; own: Applications }> {
  const open = async (variant: Variant): Promise<[Variant, Applications]> => {
    say(`  deploying the applications on ${variant}`);
    const applications = await Applications.open(stack, {
      ...settings,
      ...VARIANTS[variant],
      FW_KAFKA_PREFIX: variant,
    });
    await applications.deploy(MEASURED, ON_DEMAND, memoryMb);
    await applications.connectAnalysis();
    return [variant, applications];
  };
  const platforms = [await open("snapshots"), await open("booted"), await open("processes")] as const;
  const rows: Row[] = [];
  const targets: Target[] = [];
  for (const [workload, run] of Object.entries(RUNS)) {
    const runs: Record<Variant, Breakdown[]> = { snapshots: [], booted: [], processes: [] };
    say(`  ${workload}`);
    for (let round = 0; round < rounds; round++) {
      for (const [variant, platform] of platforms) {
        await quiet();
        runs[variant].push(await run(platform, round));
      }
    }
    const middle = (variant: Variant) =>
      runs[variant].toSorted((one, other) => one.totalMs - other.totalMs)[Math.floor(rounds / 2)] as Breakdown;
    for (const [variant] of platforms) {
      const { startUpMs, executionMs: execution, otherMs: other, totalMs } = middle(variant);
      rows.push({ workload, variant, "start-up": startUpMs, execution, other, "end to end": totalMs, runs: rounds });
    }
    const gain = middle("booted").startUpMs / middle("snapshots").startUpMs;
    targets.push(atLeast(`${workload}: start-up, booted / snapshots`, gain, TARGET));
  }
  return { rows, targets, own: platforms[0][1] };
}

export const serverlessbench: Suite = async (stack, options) => {
  const { rows, targets, own } = await measureApplications(stack, options);
  const stages = Object.entries(own.stages).map(([action, stage]) => ({ action, stage }));
  return [
    {
      id: "serverlessbench",
      title: "ServerlessBench's applications, in ms",
      rows,
      targets,
      chart: APPLICATIONS_CHART,
      method:
        "Every action gets a fresh clone, started on demand. Start-up and execution are summed over the actions, some of which overlap. Processes run at native speed.",
    },
    {
      id: "stages",
      title: "Each action's snapshot",
      method: "An action with no harmless sample stays post-load.",
      rows: stages,
    },
    {
      id: "chains",
      title: "Chains, in ms",
      method: "Sequences, on snapshots.",
      rows: await measureChains(own, options.rounds),
    },
  ];
};

async function measureChains(applications: Applications, rounds: number): Promise<Row[]> {
  const chains: Row[] = [];
  const measure = async (chain: string, run: () => Promise<number>): Promise<void> => {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      await quiet();
      times.push(await run());
    }
    chains.push({ chain, ...spread(times) });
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

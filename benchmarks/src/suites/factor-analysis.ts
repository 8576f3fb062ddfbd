import { BareHost } from "../contenders/bare-host.ts";
import { interleave, PARTS, type Results } from "../contenders/contender.ts";
import { Factors } from "../contenders/factors.ts";
import { Peers } from "../contenders/peers.ts";
import { FAASDOM, titleOf } from "../faasdom.ts";
import { atLeast, atMost, type Row, type Target } from "../report/section.ts";
import { pssAmongTen, VMS_MEASURED } from "./memory.ts";
import type { Suite } from "./suite.ts";

const JIT_TARGETS: Record<string, number> = {
  "fact, Python": 25,
  "matrix-mult, Python": 25,
  "matrix-mult, Node.js": 3,
};
const WARM_CALLS = 5;
const COMPUTING = ["fact", "matrix-mult"];
const MOST_SLOWDOWN = 1.1;

/** What a user gets from a clone's first call and its later ones, and what the sandbox costs without the compiler. */
function computeTargets(title: string, results: Results): Target[] {
  const pairs = [
    ["first call, clone / process", "post-JIT snapshot", "process, cold"],
    ["later call, clone / process", "warm", "process, warm"],
    ["first call, uncompiled clone / process", "post-load snapshot", "process, cold"],
  ] as const;
  return pairs.map(([measure, inClone, inProcess]) =>
    atMost(`${title}: ${measure}`, results.ratio(inClone, inProcess, "executionMs"), MOST_SLOWDOWN),
  );
}

export const factorAnalysis: Suite = async (stack, { settings, rounds, say }) => {
  const factors = await Factors.open(stack);
  const bare = await BareHost.open(stack, settings, say);
  const peers = await Peers.open(stack, settings, say, "guests'");
  const times: Row[] = [];
  const memory: Row[] = [];
  const targets: Target[] = [];
  for (const workload of FAASDOM) {
    const title = titleOf(workload);
    say(`  ${title}`);
    const [booted, os] = await Promise.all([factors.coldBoot(workload), factors.osSnapshot(workload)]);
    const loaded = await factors.postLoad(workload);
    const compiled = await factors.postJit(workload);
    const kept = await factors.spareThenWarm(workload);
    const plain = peers.contender("process", workload);
    const results = await interleave([booted, os, loaded, compiled, kept, plain], rounds);
    times.push(...results.rows().map((row) => ({ workload: title, ...row })));
    const gain = results.ratio("post-load snapshot", "post-JIT snapshot", "executionMs");
    if (COMPUTING.includes(workload.name)) targets.push(...computeTargets(title, results));
    if (JIT_TARGETS[title] && bare.hasMicroVms) {
      targets.push(atLeast(`${title}: execution, post-load / post-JIT`, gain, JIT_TARGETS[title]));
    }
    if (workload.name !== "fact") continue;

    const { deployed } = compiled;
    const restore = () => bare.restore(deployed);
    const sizes = {
      "cold boot": results.medianOf("cold boot", "pssMb"),
      "OS snapshot": await pssAmongTen(await bare.loader(workload, deployed.size, "os"), deployed),
      "post-load snapshot": await pssAmongTen(() => bare.restore(loaded.deployed), deployed),
      "post-JIT snapshot": await pssAmongTen(restore, deployed),
      spare: await pssAmongTen(restore, deployed, 0),
      warm: await pssAmongTen(restore, deployed, WARM_CALLS),
    };
    memory.push(...Object.entries(sizes).map(([variant, PSS]) => ({ workload: title, variant, PSS })));
  }
  return [
    {
      id: "faasdom",
      title: "FaaSdom by kind of start, in ms",
      method:
        "Request to reply over HTTP. Start-up is from Server-Timing, and execution from the function's own clock. A post-load snapshot has had no warm-up call, and its Python is interpreted. A process has the guests' runtime, and is timed over a pipe.",
      rows: times,
      chart: { kind: "bars", label: "variant", values: PARTS, unit: "ms", facet: "workload" },
      targets,
    },
    {
      id: "memory",
      title: "Memory by kind of start, in MB",
      method: `The PSS of a guest's processes, among ${VMS_MEASURED} such guests, each after one call. A spare has served none, and a warm clone ${WARM_CALLS}. A booted one shares no guest memory, and is measured alone.`,
      rows: memory,
      chart: { kind: "bars", label: "variant", values: ["PSS"], unit: "MB", facet: "workload" },
    },
  ];
};

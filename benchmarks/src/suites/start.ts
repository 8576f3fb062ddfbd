import { BareHost } from "../contenders/bare-host.ts";
import { interleave } from "../contenders/contender.ts";
import { Factors } from "../contenders/factors.ts";
import { Peers } from "../contenders/peers.ts";
import { faasdom } from "../faasdom.ts";
import { atLeast, atMost } from "../report/section.ts";
import type { Suite } from "./suite.ts";

const TURNS = 4;

export const start: Suite = async (stack, { settings, rounds, say }) => {
  const workload = faasdom("netlatency");
  const factors = await Factors.open(stack);
  const peers = await Peers.open(stack, settings, say);
  const bare = await BareHost.open(stack, settings, say);
  const kept = await factors.spareThenWarm(workload);
  const onDemand = await factors.postJit(workload);
  const deploys = factors.deploys(workload);
  const native = (["process", "bubblewrap", "gVisor"] as const).map((peer) => peers.contender(peer, workload));
  const quick = [onDemand, bare.floor(onDemand.deployed), kept, ...native];
  const results = await interleave(
    [await factors.coldBoot(workload), deploys, ...quick.map((contender) => ({ ...contender, turns: TURNS }))],
    rounds,
  );
  const ofAnySandbox = [
    atMost("warm / cold process", results.ratio("warm", "process, cold"), 0.1),
    atMost("spare / cold process", results.ratio("spare", "process, cold"), 0.2),
    atMost("restore on demand / cold process", results.ratio("post-JIT snapshot", "process, cold"), 4),
    atMost("restore on demand / bare sandbox", results.ratio("post-JIT snapshot", "bare sandbox"), 1.3),
    atMost("deploy / cold process", results.ratio("deploy", "process, cold"), 50),
    atLeast("cold gVisor / spare", results.ratio("gVisor, cold", "spare"), 8),
  ];
  const ofMicroVms = [
    atLeast("cold boot / restore on demand", results.ratio("cold boot", "post-JIT snapshot"), 40),
    atLeast("cold boot / spare", results.ratio("cold boot", "spare"), 300),
    atLeast("cold boot / a whole deploy", results.ratio("cold boot", "deploy"), 1),
  ];
  return [
    {
      id: "start",
      title: "Request to reply, in ms",
      method:
        "FaaSdom's netlatency in Node.js. The platform's guests are timed over HTTP, except the bare sandbox, which restores the same snapshot and calls it with no platform. A process, bubblewrap and gVisor alone run at native speed with the host's quickest Node.js, and are timed over a pipe. A deploy is the whole command, with nothing reused from the last.",
      rows: results.rows().map(({ execution: _, ...row }) => row),
      chart: { kind: "bars", label: "variant", values: ["median"], unit: "ms" },
      targets: [...ofAnySandbox, ...(bare.hasMicroVms ? ofMicroVms : [])],
    },
  ];
};

import { BareHost } from "../contenders/bare-host.ts";
import { interleave, type Results } from "../contenders/contender.ts";
import { deployWorkload, Factors, ON_DEMAND } from "../contenders/factors.ts";
import { connectToOpenWhisk, onOpenWhisk } from "../contenders/openwhisk.ts";
import { Peers } from "../contenders/peers.ts";
import { FAASDOM, faasdom, titleOf } from "../faasdom.ts";
import { Installation } from "../installation.ts";
import type { Row } from "../report/section.ts";
import { measureApplications } from "../serverlessbench/bench.ts";
import { measureDensity } from "./density.ts";
import { pssAmongTen } from "./memory.ts";
import { FACTORS, MEMORY_MB, paperSections } from "./paper-report.ts";
import type { Suite } from "./suite.ts";

export const paper: Suite = async (stack, options) => {
  const { settings, rounds, clones, say } = options;
  const openWhisk = options.openwhisk === undefined ? undefined : await connectToOpenWhisk(options.openwhisk);
  const kafkaHost = stack.use(await Installation.create());
  const kafka = await kafkaHost.startServices(stack, "kafka");
  const times = new Map<string, Results>();
  const memory: Row[] = [];
  const creation: Row[] = [];
  // These platforms are stopped before the applications are measured, which have platforms of their own.
  const inner = stack.use(new AsyncDisposableStack());
  const factors = await Factors.open(inner, kafka, MEMORY_MB);
  const peers = await Peers.open(inner, settings, say);
  const bare = await BareHost.open(inner, settings, say);
  for (const workload of FAASDOM) {
    const title = titleOf(workload);
    say(`  ${title}`);
    const vms = await Promise.all([factors.coldBoot(workload, "booted, warm"), factors.osSnapshot(workload)]);
    const ours = await factors.postJit(workload);
    const others = [peers.contender("bubblewrap", workload), peers.contender("gVisor", workload)];
    if (openWhisk) others.unshift(onOpenWhisk(openWhisk, workload, MEMORY_MB));
    const results = await interleave([...others, ...vms, ours], rounds);
    times.set(title, results);
    const { deployed } = ours;
    const sizes = [
      results.medianOf("cold boot", "pssMb"),
      await pssAmongTen(await bare.loader(workload, deployed.size, "os"), deployed),
      await pssAmongTen(() => bare.restore(deployed), deployed),
    ];
    memory.push(...FACTORS.map((variant, index) => ({ workload: title, variant, PSS: sizes[index] as number })));
    const stages = deployed.stages.filter(({ name }) => !name.endsWith("(once)"));
    creation.push({ workload: title, ...Object.fromEntries(stages.map(({ name, ms }) => [name, ms])) });
  }
  say("  density");
  const fact = await deployWorkload(factors.platforms.on, faasdom("fact"), "fact", ON_DEMAND, MEMORY_MB);
  const density = await measureDensity(bare, fact, clones);
  const { vmm, accel } = factors.platforms.on.status;
  await inner.disposeAsync();
  const { rows: applications, targets } = await measureApplications(stack, options, kafka, MEMORY_MB);
  const hasOpenWhisk = openWhisk !== undefined;
  return paperSections({ times, memory, creation, density, applications, targets, vmm, accel, hasOpenWhisk });
};

import { strictEqual } from "node:assert";
import { BareHost } from "../contenders/bare-host.ts";
import { type Deployed, deployWorkload, ON_DEMAND } from "../contenders/factors.ts";
import { Peers } from "../contenders/peers.ts";
import { faasdom } from "../faasdom.ts";
import { postJson } from "../http.ts";
import { Installation } from "../installation.ts";
import { meanPssMb, pssMb, workloadPath } from "../measure.ts";
import { atLeast, atMost, type Row, type Target } from "../report/section.ts";
import { LiveGuests } from "./memory.ts";
import { startPlain } from "./plain-server.ts";
import type { Suite } from "./suite.ts";

const COUNTS = [1, 5, 10, 20, 50, 100, 150, 200];
const BOOTED = 2;

export interface Density {
  /** The mean PSS, by the number of clones. */
  cloneMb: Map<number, number>;
  bootedMb: number;
  rows: Row[];
}

/** The booted VMs are measured among the clones, so that they too share the VMM's own pages. */
export async function measureDensity(bare: BareHost, deployed: Deployed, most: number): Promise<Density> {
  await using clones = new LiveGuests(() => bare.restore(deployed), deployed);
  const cloneMb = new Map<number, number>();
  for (const count of [...COUNTS.filter((one) => one < most), most]) cloneMb.set(count, await clones.growTo(count));
  await using booted = new LiveGuests(await bare.loader(deployed.workload, deployed.size, "off"), deployed);
  await booted.growTo(BOOTED);
  const bootedMb = await meanPssMb(booted.vms);
  const row = (variant: string, VMs: number, each: number): Row => ({ variant, VMs, each, "total MB": VMs * each });
  const rows = [
    ...[...cloneMb].map(([count, each]) => row("clones", count, each)),
    row("booted", BOOTED, bootedMb),
    row("booted, extrapolated", BOOTED, bootedMb),
    row("booted, extrapolated", most, bootedMb),
  ];
  return { cloneMb, bootedMb, rows };
}

/** `node:http` alone, in the host's quickest Node.js, after one request. */
async function plainServerMb({ runtimes }: Peers): Promise<number> {
  await using stack = new AsyncDisposableStack();
  const options = { execPath: runtimes.nodejs, execArgv: [], env: {} };
  const { port, pid } = await startPlain(stack, workloadPath("plain-server.js"), [], options);
  strictEqual((await postJson(`http://127.0.0.1:${port}`, 7)).text, "7");
  return await pssMb(pid);
}

export const DENSITY_CHART = { kind: "lines", x: "VMs", y: "total MB", series: "variant" } as const;

export const density: Suite = async (stack, { settings, clones, say }) => {
  const platform = stack.use(await Installation.start());
  const deployed = await deployWorkload(platform, faasdom("fact"), "fact", ON_DEMAND);
  const bare = await BareHost.open(stack, settings, say);
  const { cloneMb, bootedMb, rows } = await measureDensity(bare, deployed, clones);
  const among20 = cloneMb.get(20);
  const among50 = cloneMb.get(50);
  const serverMb = await plainServerMb(await Peers.open(stack, settings, say));
  rows.push({ variant: "a plain node server", VMs: 1, each: serverMb, "total MB": serverMb });
  const targets: Target[] = [];
  if (among20) targets.push(atMost("PSS, each of 20 clones / a plain node server", among20 / serverMb, 0.75));
  if (among50 && bare.hasMicroVms) targets.push(atLeast("PSS, booted / each of 50 clones", bootedMb / among50, 10));
  if (among20 && bare.hasMicroVms) targets.push(atMost("PSS of each of 20 clones, MB", among20, 40));
  return [
    {
      id: "density",
      title: "PSS against the number of VMs, in MB",
      method: `FaaSdom's fact in Node.js; every VM has served one call. Booted VMs share no guest memory, so ${BOOTED} are measured.`,
      rows,
      chart: DENSITY_CHART,
      targets,
    },
  ];
};

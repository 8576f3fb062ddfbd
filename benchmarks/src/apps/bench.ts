/** Real applications, against what a team would otherwise pick: a plain process, or one in gVisor. */
import { ok, strictEqual } from "node:assert";
import { setUpHost } from "@fireworks/deploy";
import { Peers } from "../contenders/peers.ts";
import type { Exchange } from "../http.ts";
import { Installation } from "../installation.ts";
import { median, quiet } from "../measure.ts";
import type { BenchOptions, Suite } from "../suites/suite.ts";
import { type Backends, startBackends } from "./backends.ts";
import { APPS, type App } from "./catalogue.ts";
import { DeployedApp } from "./deployed-app.ts";
import { type ColdStart, PlainApp, type PlainPeer } from "./plain-app.ts";
import { type AppFigures, appSections } from "./report.ts";

const CLONES_MEASURED = 20;
/** Long enough for a warm clone to outlast the restore of its replacement. */
const IDLE_SECONDS = { usual: "3", emulated: "10" };

interface Context extends BenchOptions {
  platform: Installation;
  peers: Peers;
  backends: Backends;
}

async function repeat<Value>(rounds: number, work: () => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  while (values.length < rounds) values.push(await work());
  return values;
}

async function measureApp(app: App, { platform, peers, backends, rounds, clones }: Context): Promise<AppFigures> {
  const plain = await PlainApp.install(app, peers, backends.variables);
  // This start is not counted: it fills the page cache, and Python's caches of bytecode.
  const { reply: right } = await plain.startCold("process");
  ok(right.bytes.includes(app.expected), `${app.name} answered ${right.status}: ${right.text}`);
  const check = ({ status, bytes, text }: Exchange): void => {
    strictEqual(status, 200, text);
    ok(bytes.equals(right.bytes), `${app.name} did not answer as a plain process does: ${text}`);
  };
  const startCold = async (peer: PlainPeer): Promise<ColdStart> => {
    await quiet();
    const start = await plain.startCold(peer);
    check(start.reply);
    return start;
  };

  await platform.write({ "sample.json": JSON.stringify(app.sample) });
  const flags = [...backends.flags, "--warmup", "@sample.json", "--warmup-network"];
  await using deployed = await DeployedApp.deploy(platform, app, flags, check);
  const starts = await repeat(rounds, async () => ({
    inProcess: await startCold("process"),
    inGVisor: await startCold("gVisor"),
    onDemandMs: await deployed.onDemand(),
  }));
  await deployed.reconfigure("--spares", "1");
  const lives = await repeat(rounds, () => deployed.lifeOfSpare());
  const cloneMb = await deployed.pssAmong(Math.min(clones, CLONES_MEASURED));
  await deployed.reconfigure("--spares", "1", "--unset", "warmup", "--unset", "warmup-network");
  const unsampled = await repeat(rounds, () => deployed.onSpare());

  const callMs = (number: number): number => median(lives.map((times) => times[number - 1] as number));
  return {
    title: app.title,
    stage: deployed.deployment.snapshot.stage,
    processMs: median(starts.map(({ inProcess }) => inProcess.ms)),
    gVisorMs: median(starts.map(({ inGVisor }) => inGVisor.ms)),
    onDemandMs: median(starts.map(({ onDemandMs }) => onDemandMs)),
    callMs: { first: callMs(1), tenth: callMs(10), hundredth: callMs(100) },
    warmMs: median(lives.flatMap((times) => times.slice(1))),
    unsampledMs: median(unsampled),
    processMb: median(starts.map(({ inProcess }) => inProcess.pssMb)),
    cloneMb,
    deploySeconds: deployed.deployMs / 1000,
  };
}

export const apps: Suite = async (stack, options) => {
  const { settings, say } = options;
  const peers = await Peers.open(stack, settings, say);
  const backends = await startBackends(stack, options);
  const { accel } = (await setUpHost(settings, say)).sandbox;
  const idleSeconds = accel === "emulated" ? IDLE_SECONDS.emulated : IDLE_SECONDS.usual;
  const platform = stack.use(await Installation.start({ FW_IDLE_SECONDS: idleSeconds }));
  const figures: AppFigures[] = [];
  for (const app of APPS.filter(({ name }) => options.apps?.includes(name) ?? true)) {
    say(`  ${app.title}`);
    figures.push(await measureApp(app, { ...options, platform, peers, backends }));
  }
  return appSections(figures, Math.min(options.clones, CLONES_MEASURED));
};

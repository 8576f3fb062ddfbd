import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { Installation } from "../installation.ts";
import { spread, timed, workloadPath } from "../measure.ts";
import { atMost, type Section } from "../report/section.ts";
import type { Suite } from "./suite.ts";

const BUNDLE_BYTES = 10 * 2 ** 20;
const PAUSE_MS = 5;
const QUIET_MS = 2000;

/** Code as a bundler writes it, so that all of it has to be parsed. */
function largeBundle(round: number): string {
  const lines = [`const table = [${round}];`];
  for (let index = 0, bytes = 0; bytes < BUNDLE_BYTES; index++) {
    const line = `table[${index}] = (a, b) => a.items.map((item) => item.name + b + ${index}).join(",");`;
    lines.push(line);
    bytes += line.length + 1;
  }
  return [...lines, "exports.main = () => ({});"].join("\n");
}

/** The time of each call that is made, one after another, until `work` ends. */
async function callsDuring(platform: Installation, work: Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  const ended = work.then(() => true);
  while (!(await Promise.race([ended, sleep(PAUSE_MS, false)]))) {
    const { value, ms } = await timed(() => platform.exchange("echo", { id: times.length }));
    deepStrictEqual(JSON.parse(value.text), { id: times.length });
    times.push(ms);
  }
  return times;
}

async function stalls(platform: Installation, rounds: number): Promise<Section> {
  await platform.deploy(workloadPath("echo.js"));
  await callsDuring(platform, sleep(QUIET_MS));
  const quiet = await callsDuring(platform, sleep(QUIET_MS));
  const beside: number[] = [];
  for (let round = 0; round < rounds; round++) {
    await platform.write({ "bundle.js": largeBundle(round) });
    beside.push(...(await callsDuring(platform, platform.deploy("bundle.js", "--memory", "1024"))));
  }
  const row = (variant: string, times: number[]) => ({
    variant,
    median: spread(times).median,
    longest: times.reduce((longest, ms) => Math.max(longest, ms)),
    calls: times.length,
  });
  const alone = row("nothing else", quiet);
  const during = row("a 10 MB bundle deploys", beside);
  return {
    id: "deploy-stalls",
    title: "A warm call while another function deploys, in ms",
    method: `One caller calls an echo function, with ${PAUSE_MS} ms between calls, from before \`fw deploy\` starts until it ends.`,
    rows: [alone, during],
    targets: [atMost("longest call beside the deploy, less a usual one, in ms", during.longest - alone.median, 100)],
  };
}

async function redeploys(platform: Installation, rounds: number): Promise<Section> {
  await platform.write({ "api/package.json": JSON.stringify({ dependencies: { express: "5", zod: "4", pg: "8" } }) });
  const deploys: { ms: number; installs: number }[] = [];
  for (let round = 0; round <= rounds; round++) {
    await platform.write({ "api/index.js": `require("express"); exports.main = () => ({ round: ${round} });` });
    const { value, ms } = await timed(() => platform.deploy("api"));
    deepStrictEqual(await platform.call("api"), { round });
    deploys.push({ ms, installs: value.stages.filter(({ name }) => name.startsWith("install")).length });
  }
  const row = (variant: string, some: typeof deploys) => ({
    variant,
    median: spread(some.map(({ ms }) => ms)).median,
    installs: some.reduce((sum, { installs }) => sum + installs, 0),
    runs: some.length,
  });
  const later = row("only the source changed", deploys.slice(1));
  return {
    id: "redeploys",
    title: "`fw deploy` of a project with Express, zod and pg, in ms",
    method: "The whole command is timed. The first deploy fetches from the host's registry.",
    rows: [row("first deploy", deploys.slice(0, 1)), later],
    targets: [atMost("installs when only the source changed", later.installs, 0)],
  };
}

export const builds: Suite = async (stack, { rounds }) => {
  const platform = stack.use(await Installation.start());
  return [await stalls(platform, rounds), await redeploys(platform, rounds)];
};

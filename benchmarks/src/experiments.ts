import { deepStrictEqual, ok, strictEqual } from "node:assert";
import type { StartKind } from "@fireworks/core";
import type { BootedVms } from "./booted-vms.ts";
import type { Installation } from "./installation.ts";
import { pssMb, type Spread, spread, timed, workload } from "./measure.ts";

export const CLONES = 20;
/** FaaSdom's own setting: about 9.4 million trial divisions. */
export const FACTORED = 88_834_647_444_046;
const CALLS_PER_ROUND = 5;
const HOLD_MS = 15_000;

export interface Bench {
  platform: Installation;
  booted: BootedVms;
  rounds: number;
}

type StartUp = Record<"boot" | "deploy" | "snapshot" | "spare" | "warm", Spread>;

/** Rounds interleave the kinds of start, so that a change in the host's load falls on all of them. */
export async function measureStartUp({ platform, booted, rounds }: Bench): Promise<StartUp> {
  const file = workload("echo.js");
  const boot = await booted.prepare(file);
  const times: Record<keyof StartUp, number[]> = { boot: [], deploy: [], snapshot: [], spare: [], warm: [] };
  await platform.deploy(file, "--name", "spare", "--fresh", "--spares", "1");
  await platform.deploy(file, "--name", "warm", "--spares", "0");
  await platform.call("warm");

  for (let round = 0; round < rounds; round++) {
    {
      const { value, ms } = await timed(() => boot({ id: round }));
      await using vm = value;
      deepStrictEqual(vm.result, { id: round });
      times.boot.push(ms);
    }
    times.deploy.push((await timed(() => platform.deploy(file, "--name", "snapshot", "--fresh", "--spares", "0"))).ms);
    for (const kind of ["snapshot", "spare", "warm"] as const) {
      for (let id = 0; id < CALLS_PER_ROUND; id++) times[kind].push(await timeCall(platform, kind, id));
    }
  }
  for (const name of ["snapshot", "spare", "warm"]) await platform.json("delete", name);
  return Object.fromEntries(Object.entries(times).map(([kind, values]) => [kind, spread(values)])) as StartUp;
}

/** Each function is named for the kind of start that it must get. */
async function timeCall(platform: Installation, kind: StartKind, id: number): Promise<number> {
  const { value, ms } = await timed(async () => {
    const reply = await platform.post(kind, { id });
    return { start: reply.headers.get("x-fw-start"), result: await reply.json() };
  });
  deepStrictEqual(value, { start: kind, result: { id } });
  return ms;
}

/** Every VM has served one call when it is measured. */
export async function measureMemory({ platform, booted }: Bench): Promise<{ bootedMb: number; cloneMb: Spread }> {
  const file = workload("hold.js");
  let bootedMb: number;
  {
    await using vm = await (await booted.prepare(file))({});
    bootedMb = await pssMb(vm.pid);
  }
  await platform.deploy(file, "--spares", "0");
  const until = Date.now() + HOLD_MS;
  await Promise.all(Array.from({ length: CLONES }, () => platform.call("hold", { until })));
  const pids = await platform.vmmPids();
  strictEqual(pids.length, CLONES, "The calls did not each get a clone.");
  const cloneMb = spread(await Promise.all(pids.map(pssMb)));
  await platform.json("delete", "hold");
  return { bootedMb, cloneMb };
}

/** Times the kernel as the function itself sees it, on the first call of a clone. */
export async function measureJit({ platform, rounds }: Bench): Promise<Record<"compiled" | "interpreted", Spread>> {
  const flags = ["--fresh", "--spares", "0", "--warmup", '{"n":1000000000}'];
  const { jit } = await platform.deploy(workload("factors.py"), "--name", "compiled", ...flags);
  ok(jit.compiled.includes("factors"), `factors was not compiled: ${JSON.stringify(jit.skipped)}`);
  await platform.deploy(workload("factors.py"), "--name", "interpreted", "--no-jit", ...flags);

  const factor = async (name: string): Promise<{ divisors: number[]; ms: number }> =>
    (await timed(() => platform.call<{ divisors: number[]; ms: number }>(name, { n: FACTORED }))).value;
  const times = { compiled: [] as number[], interpreted: [] as number[] };
  for (let round = 0; round < rounds; round++) {
    const [compiled, interpreted] = [await factor("compiled"), await factor("interpreted")];
    deepStrictEqual(compiled.divisors, interpreted.divisors);
    times.compiled.push(compiled.ms);
    times.interpreted.push(interpreted.ms);
  }
  return { compiled: spread(times.compiled), interpreted: spread(times.interpreted) };
}

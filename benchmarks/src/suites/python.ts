/** Python's compiler on programs that were written elsewhere, against plain CPython and PyPy. */
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { ensurePypy, ensurePython } from "@fireworks/deploy";
import { run } from "@fireworks/native";
import { type Answer, faasdom } from "../faasdom.ts";
import { Installation } from "../installation.ts";
import { geometricMean, median, workloadPath } from "../measure.ts";
import { atLeast, type Section } from "../report/section.ts";
import type { BenchOptions, Suite } from "./suite.ts";

const PROGRAMS = [
  "nbody",
  "spectral_norm",
  "fannkuch",
  "nqueens",
  "float",
  "chaos",
  "raytrace",
  "richards",
  "deltablue",
  "scimark",
  "pidigits",
  "crypto_pyaes",
  "meteor_contest",
  "pyflate",
  "go",
  "hexiom",
];
const PACKAGES = ["pyperformance==1.14.0", "pyaes==1.6.1"];
const SECONDS_IN_A_ROUND = 0.5;
/** PyPy starts cold, and compiles as it runs. */
const SECONDS_FOR_PYPY = 3;
const LIVE_CALLS = 200;
const LIVE_AT_ONCE = 4;
const MATRIX_RUNS = 21;
const PATIENCE = { timeoutMs: 20 * 60_000 };
const DEPLOY_FLAGS = ["--timeout", "300", "--spares", "0"];

/** The time of each of a program's parts, in ms. Only scimark has several. */
type Times = Record<string, number>;

/** Runs a program as a plain process. */
type PlainRunner = (interpreter: string, program: string, seconds: number) => Promise<Times>;

interface Bench extends BenchOptions {
  platform: Installation;
  runPlain: PlainRunner;
  cpython: string;
}

interface Measured {
  program: string;
  cpythonMs: number;
  pypyMs: number;
  gain: number;
  compileMs: number;
}

const meanMs = (times: Times): number => geometricMean(Object.values(times));
const liveName = (program: string): string => `${program}-live`;

/** Gives each program a folder, with the runner beside it. */
async function layOutPrograms(platform: Installation, python: string): Promise<PlainRunner> {
  const packages = join(platform.folder, "packages");
  await run(python, ["-I", "-m", "pip", "install", "--no-deps", "--target", packages, ...PACKAGES], PATIENCE);
  for (const program of PROGRAMS) {
    const folder = join(platform.folder, program);
    const source = join(packages, "pyperformance/data-files/benchmarks", `bm_${program}`);
    // The manifest is pyperformance's own, and asks for pyperf. A program's real dependencies are in requirements.txt.
    await cp(source, folder, { recursive: true, filter: (path) => !/(pyproject\.toml|__pycache__)$/.test(path) });
    await cp(workloadPath("pyperformance/main.py"), join(folder, "main.py"));
  }
  return async (interpreter, program, seconds) => {
    const args = ["-B", join(platform.folder, program, "main.py"), String(seconds)];
    return JSON.parse(await run(interpreter, args, { ...PATIENCE, env: { PYTHONPATH: packages } }));
  };
}

/** CPython and the clone take turns, since the host's speed drifts. The function is deleted afterwards. */
async function compare(bench: Bench, program: string, name: string): Promise<Pick<Measured, "cpythonMs" | "gain">> {
  const { platform, runPlain, cpython, rounds } = bench;
  const plainMs: number[] = [];
  const gains: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const ms = meanMs(await runPlain(cpython, program, SECONDS_IN_A_ROUND));
    plainMs.push(ms);
    gains.push(ms / meanMs(await platform.call<Times>(name, { seconds: SECONDS_IN_A_ROUND })));
  }
  await platform.json("delete", name);
  return { cpythonMs: median(plainMs), gain: median(gains) };
}

async function measureWithSamples(bench: Bench): Promise<Measured[]> {
  const { platform, runPlain, settings, say } = bench;
  const pypy = await ensurePypy(settings, say);
  const measured: Measured[] = [];
  for (const program of PROGRAMS) {
    say(`With a sample: ${program}`);
    const { stages } = await platform.deploy(program, "--warmup", JSON.stringify({ seconds: 0 }), ...DEPLOY_FLAGS);
    measured.push({
      program,
      ...(await compare(bench, program, program)),
      pypyMs: meanMs(await runPlain(pypy, program, SECONDS_FOR_PYPY)),
      compileMs: stages.findLast(({ name }) => name === "compile")?.ms ?? 0,
    });
  }
  return measured;
}

/**
 * Returns each program's gain. A few programs take turns, so that each one's calls are spread over the time that its
 * rebuilds take. All of them together would crowd the host, since a gVisor clone uses some CPU even while it is idle.
 */
async function measureLive(bench: Bench): Promise<Map<string, number>> {
  const { platform, say } = bench;
  const gains = new Map<string, number>();
  for (let first = 0; first < PROGRAMS.length; first += LIVE_AT_ONCE) {
    const group = PROGRAMS.slice(first, first + LIVE_AT_ONCE);
    say(`With no sample: ${group.join(", ")}`);
    for (const program of group) await platform.deploy(program, "--name", liveName(program), ...DEPLOY_FLAGS);
    for (let call = 0; call < LIVE_CALLS; call++) {
      for (const program of group) await platform.call(liveName(program), { seconds: 0 });
    }
    for (const program of group) gains.set(program, (await compare(bench, program, liveName(program))).gain);
  }
  return gains;
}

function programsSection(measured: Measured[], live: Map<string, number>): Section {
  const rows = measured.map(({ program, cpythonMs, pypyMs, gain, compileMs }) => ({
    program,
    "CPython, ms": cpythonMs,
    "with a sample": gain,
    "after live calls": live.get(program) ?? Number.NaN,
    PyPy: cpythonMs / pypyMs,
    "compile, s": compileMs / 1000,
  }));
  const meanOf = (column: "with a sample" | "after live calls" | "PyPy"): number =>
    geometricMean(rows.map((row) => row[column]));
  const means = {
    program: "geometric mean",
    "with a sample": meanOf("with a sample"),
    "after live calls": meanOf("after live calls"),
    PyPy: meanOf("PyPy"),
  };
  return {
    id: "python",
    title: "Programs of pyperformance: times as fast as CPython",
    method:
      "Each program times itself: in a clone, and as a plain process under the guest's own CPython and under PyPy. " +
      `In each round it repeats for ${SECONDS_IN_A_ROUND} s (once for ${SECONDS_FOR_PYPY} s under PyPy), and the median of the ` +
      "later half counts. The sample is one run. " +
      `With no sample, ${LIVE_CALLS} calls of one run each come first. The compile stage includes the samples' repeats.`,
    rows: [...rows, means],
    targets: [
      atLeast("geometric mean", means["with a sample"], 2.5),
      atLeast("the slowest", Math.min(...rows.map((row) => row["with a sample"])), 0.95),
      atLeast("after live calls / with a sample", means["after live calls"] / means["with a sample"], 0.8),
    ],
  };
}

async function matrixSection(platform: Installation): Promise<Section> {
  const { file, input, smallInput, check } = faasdom("matrix-mult", "python");
  const timeOf = async (name: string, ...flags: string[]): Promise<number> => {
    await platform.deploy(file, "--name", name, ...flags, ...DEPLOY_FLAGS);
    const times: number[] = [];
    for (let call = 0; call < MATRIX_RUNS; call++) {
      const answer = await platform.call<Answer>(name, input);
      check(answer, input);
      times.push(answer.ms ?? Number.NaN);
    }
    await platform.json("delete", name);
    return median(times);
  };
  const interpreted = await timeOf("interpreted", "--no-jit");
  const compiled = await timeOf("compiled", "--warmup", JSON.stringify(smallInput));
  return {
    id: "python-matrix",
    title: "FaaSdom's matrix-mult in Python, in ms",
    method: `The function's own clock, in a warm clone. The median of ${MATRIX_RUNS} calls counts.`,
    rows: [{ interpreted, compiled }],
    targets: [atLeast("interpreted / compiled", interpreted / compiled, 40)],
  };
}

export const python: Suite = async (stack, options) => {
  const platform = stack.use(await Installation.start());
  const matrix = await matrixSection(platform);
  const cpython = await ensurePython(options.settings, options.say);
  const bench = { ...options, platform, cpython, runPlain: await layOutPrograms(platform, cpython) };
  const measured = await measureWithSamples(bench);
  return [programsSection(measured, await measureLive(bench)), matrix];
};

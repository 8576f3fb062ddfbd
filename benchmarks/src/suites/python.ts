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
const SECONDS_MEASURED = 1.5;
const LIVE_CALLS = 200;
const MATRIX_RUNS = 21;
const PATIENCE = { timeoutMs: 20 * 60_000 };
const DEPLOY_FLAGS = ["--timeout", "300", "--spares", "0"];

/** The time of each of a program's parts, in ms. Only scimark has several. */
type Times = Record<string, number>;

interface Measured {
  program: string;
  cpython: Times;
  pypy: Times;
  sampled: Times;
  compileMs: number;
}

const meanMs = (times: Times): number => geometricMean(Object.values(times));
const gain = (baseline: Times, times: Times): number => meanMs(baseline) / meanMs(times);
const liveName = (program: string): string => `${program}-live`;

/** Gives each program a folder, and returns where the packages are that a plain process needs. */
async function layOutPrograms(platform: Installation, python: string): Promise<string> {
  const packages = join(platform.folder, "packages");
  await run(python, ["-I", "-m", "pip", "install", "--no-deps", "--target", packages, ...PACKAGES], PATIENCE);
  for (const program of PROGRAMS) {
    const folder = join(platform.folder, program);
    const source = join(packages, "pyperformance/data-files/benchmarks", `bm_${program}`);
    // The manifest is pyperformance's own, and asks for pyperf. A program's real dependencies are in requirements.txt.
    await cp(source, folder, { recursive: true, filter: (path) => !/(pyproject\.toml|__pycache__)$/.test(path) });
    await cp(workloadPath("pyperformance/main.py"), join(folder, "main.py"));
  }
  return packages;
}

async function measureWithSamples(platform: Installation, { settings, say }: BenchOptions): Promise<Measured[]> {
  const python = await ensurePython(settings, say);
  const pypy = await ensurePypy(settings, say);
  const env = { PYTHONPATH: await layOutPrograms(platform, python) };
  const measured: Measured[] = [];
  for (const program of PROGRAMS) {
    say(`With a sample: ${program}`);
    const args = ["-B", join(platform.folder, program, "main.py"), String(SECONDS_MEASURED)];
    const plain = async (interpreter: string): Promise<Times> =>
      JSON.parse(await run(interpreter, args, { ...PATIENCE, env }));
    const { stages } = await platform.deploy(program, "--warmup", JSON.stringify({ seconds: 0 }), ...DEPLOY_FLAGS);
    measured.push({
      program,
      cpython: await plain(python),
      sampled: await platform.call<Times>(program, { seconds: SECONDS_MEASURED }),
      pypy: await plain(pypy),
      compileMs: stages.findLast(({ name }) => name === "compile")?.ms ?? 0,
    });
    await platform.json("delete", program);
  }
  return measured;
}

/** The programs take turns, so each one's calls are spread over the time that its rebuilds take. */
async function measureLive(platform: Installation, { say }: BenchOptions): Promise<Map<string, Times>> {
  for (const program of PROGRAMS) await platform.deploy(program, "--name", liveName(program), ...DEPLOY_FLAGS);
  for (let call = 0; call < LIVE_CALLS; call++) {
    if (call % 20 === 0) say(`With no sample: call ${call + 1} of ${LIVE_CALLS}`);
    for (const program of PROGRAMS) await platform.call(liveName(program), { seconds: 0 });
  }
  const times = new Map<string, Times>();
  for (const program of PROGRAMS) {
    times.set(program, await platform.call<Times>(liveName(program), { seconds: SECONDS_MEASURED }));
  }
  return times;
}

function programsSection(measured: Measured[], live: Map<string, Times>): Section {
  const rows = measured.map(({ program, cpython, pypy, sampled, compileMs }) => ({
    program,
    "CPython, ms": meanMs(cpython),
    "with a sample": gain(cpython, sampled),
    "after live calls": gain(cpython, live.get(program) ?? {}),
    PyPy: gain(cpython, pypy),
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
      `It repeats for ${SECONDS_MEASURED} s, and the median of the later half counts. The sample is one run. ` +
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
  const measured = await measureWithSamples(platform, options);
  return [programsSection(measured, await measureLive(platform, options)), matrix];
};

import { deepStrictEqual, strictEqual } from "node:assert";
import type { Runtime } from "@fireworks/core";
import { sum, workloadPath } from "./measure.ts";

/** `ms` is the time of the kernel alone, by the function's own clock. */
export interface Answer {
  ms?: number;
  [key: string]: unknown;
}

export interface Workload {
  name: string;
  runtime: Runtime;
  file: string;
  input: Record<string, number>;
  /** Of the same types, and quicker. It is the warm-up sample, and the input where only memory is measured. */
  smallInput: Record<string, number>;
  diskMb: number;
  /** Throws if the answer is wrong. */
  check(answer: Answer, input: Record<string, number>): void;
}

function divisorsOf(n: number): number[] {
  let divisors = [1];
  let rest = n;
  let prime = 2;
  while (rest > 1) {
    for (let multiples = divisors; rest % prime === 0; rest /= prime) {
      multiples = multiples.map((divisor) => divisor * prime);
      divisors = divisors.concat(multiples);
    }
    // Once no factor is left up to its square root, the rest is itself a prime.
    prime = prime * prime > rest ? rest : prime + 1;
  }
  return divisors.sort((one, other) => one - other);
}

const KERNELS: Omit<Workload, "runtime" | "file">[] = [
  {
    name: "fact",
    // FaaSdom's own setting: about 9.4 million trial divisions.
    input: { n: 88_834_647_444_046 },
    smallInput: { n: 8_883_464_744 },
    diskMb: 0,
    check: ({ divisors }, { n = 0 }) => deepStrictEqual(divisors, divisorsOf(n)),
  },
  {
    name: "matrix-mult",
    input: { n: 100 },
    smallInput: { n: 30 },
    diskMb: 0,
    check({ columnSums, rowSums, total }, { n }) {
      const columns = columnSums as number[];
      const rows = rowSums as number[];
      deepStrictEqual([columns.length, rows.length], [n, n]);
      strictEqual(total, sum(columns.map((column, index) => column * (rows[index] as number))));
    },
  },
  {
    name: "diskio",
    input: { n: 100, size: 10_240 },
    smallInput: { n: 10, size: 10_240 },
    diskMb: 2048,
    check: ({ intact, listed }, { n }) => deepStrictEqual([intact, listed], [n, n]),
  },
  {
    name: "netlatency",
    input: {},
    smallInput: {},
    diskMb: 0,
    check: ({ success, payload }) => deepStrictEqual([success, payload], [true, { test: "latency test" }]),
  },
];

export const LANGUAGES: Record<Runtime, string> = { nodejs: "Node.js", python: "Python" };

export const FAASDOM: Workload[] = (["nodejs", "python"] as const).flatMap((runtime) =>
  KERNELS.map((kernel) => ({
    ...kernel,
    runtime,
    file: workloadPath(`faasdom/${kernel.name}.${runtime === "nodejs" ? "js" : "py"}`),
  })),
);

export const faasdom = (name: string, runtime: Runtime = "nodejs"): Workload =>
  FAASDOM.find((one) => one.name === name && one.runtime === runtime) as Workload;

export const titleOf = ({ name, runtime }: Workload): string => `${name}, ${LANGUAGES[runtime]}`;

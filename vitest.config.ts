import { defineConfig } from "vitest/config";

const MINUTE_MS = 60_000;
const oneAtATime = { fileParallelism: false, testTimeout: 15 * MINUTE_MS, hookTimeout: 15 * MINUTE_MS };

/** A test's suite is in its file name: `x.test.ts` is a unit test, `x.vm.test.ts` belongs to `vm`. */
const SUITES = [
  "vm",
  "agents",
  "functions",
  "projects",
  "web",
  "network",
  "faults",
  "product",
  "cluster",
  "bursts",
  "serverlessbench",
  "firecracker",
];

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["**/*.test.ts"],
          exclude: ["**/node_modules/**", ...SUITES.map((suite) => `**/*.${suite}.test.ts`)],
          testTimeout: MINUTE_MS,
        },
      },
      ...SUITES.map((name) => ({ test: { name, include: [`**/*.${name}.test.ts`], ...oneAtATime } })),
    ],
  },
});

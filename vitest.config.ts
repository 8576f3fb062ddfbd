import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const MINUTE_MS = 60_000;
/** By default `expect.poll` gives up after a second, and so fails on a busy machine. */
const expect = { poll: { timeout: MINUTE_MS / 2 } };
const patient = { testTimeout: 15 * MINUTE_MS, hookTimeout: 15 * MINUTE_MS, expect };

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

/** The main job on QEMU takes as long as the rest of `npm test`, and uses one core. So the rest runs beside it. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLongest = ({ moduleId }: TestSpecification): boolean => moduleId.endsWith("main-job/qemu.vm.test.ts");
    const sorted = await super.sort(files);
    return [...sorted.filter(isLongest), ...sorted.filter((file) => !isLongest(file))];
  }
}

export default defineConfig({
  test: {
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          name: "unit",
          include: ["**/*.test.ts"],
          exclude: ["**/node_modules/**", ...SUITES.map((suite) => `**/*.${suite}.test.ts`)],
          testTimeout: MINUTE_MS,
          expect,
        },
      },
      ...SUITES.map((name) => ({
        test: { name, include: [`**/*.${name}.test.ts`], fileParallelism: name === "vm", ...patient },
      })),
    ],
  },
});

import type { ActionView, ClonesView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";
import { formatBytes, formatMs, formatTable, formatTime } from "../format.ts";

const section = (label: string, lines: string[]): string[][] =>
  lines.map((line, index) => ["", index === 0 ? label : "", line]);

function describeClones({ busy, warm, spare, invoker, hasSnapshot }: ClonesView[number]): string {
  const counts = `${busy} busy, ${warm} warm, ${spare} spare on ${invoker}`;
  return hasSnapshot ? counts : `${counts}, whose snapshot is not ready`;
}

function describeLearning({ invoker, learnt }: ClonesView[number]): string[] {
  if (!learnt) return [];
  const { rounds, compiled, functions } = learnt;
  return [
    `from live calls on ${invoker}, in ${rounds} ${rounds === 1 ? "rebuild" : "rebuilds"}; functions compiled now: ${compiled}`,
    ...functions.map(({ name, types }) => `${name}(${types.join(", ")})`),
  ];
}

export const inspectCommand: AddCommand = (program, output, connector) =>
  program
    .command("inspect")
    .description("describe a function's snapshot, JIT report, working set and clones")
    .argument("<name>")
    .action(async (name) => {
      const { ownPath } = await import("../api-client.ts");
      const api = await connector.api();
      const action = await api.json<ActionView>({
        path: ownPath("actions", name),
        query: { code: false },
      });
      const { version, origin, exec, limits, options, updated, report } = action;
      if (!report) {
        return output.result(
          { name, version, steps: exec.components },
          `${name} ${version} is a sequence of ${exec.components?.join(", ")}`,
        );
      }
      const clones = await api.json<ClonesView>({ path: ownPath("clones", name) });
      const { snapshot, jit, warnings, stages } = report;
      const workingSet =
        snapshot.workingSetBytes === undefined ? "not recorded" : formatBytes(snapshot.workingSetBytes);
      const deployMs = stages.reduce((total, { ms }) => total + ms, 0);
      const entry = `${report.handler} (${report.style} style)`;
      const skipped = jit.skipped.map((one) => `${one.name}: ${one.reason}`);
      const routes = (options?.routes ?? []).map(
        (route) => `${route.key}${(route.public ?? action.public) ? "" : ", with the key"}`,
      );
      const rows = [
        ["", "runs", `${exec.kind}, ${entry}, ${limits.memory} MB, up to ${formatMs(limits.timeout)}`],
        ["", "calls", `${limits.concurrency} at once in each clone, at ${origin}`],
        ...section("routes", routes),
        ["", "deployed", `${formatTime(updated)}, in ${formatMs(deployMs)}`],
        ["", "snapshot", `${snapshot.stage}, ${formatBytes(snapshot.bytes)}`],
        ...(snapshot.reason ? [["", "", snapshot.reason]] : []),
        ["", "working set", `${workingSet}; restore: ${snapshot.restore ?? "none"}`],
        ["", "compiled", jit.compiled.join(", ") || "nothing"],
        ...section("skipped", skipped),
        ...section("learnt", clones.flatMap(describeLearning)),
        ...section("warnings", warnings),
        ...section("clones", clones.map(describeClones)),
      ];
      output.result(
        { name, version, url: api.urlOf(action), origin, kind: exec.kind, limits, options, ...report, clones },
        `${name} ${version}\n${formatTable(rows)}`,
      );
    });

import type { ActionView, ClonesView } from "@fireworks/controller";
import type { AddCommand } from "../command.ts";
import { formatBytes, formatMs, formatTable, formatTime } from "../format.ts";

const section = (label: string, lines: string[]): string[][] =>
  lines.map((line, index) => ["", index === 0 ? label : "", line]);

export const inspectCommand: AddCommand = (program, output, connector) =>
  program
    .command("inspect")
    .description("describe a function's snapshot, JIT report, working set and clones")
    .argument("<name>")
    .action(async (name) => {
      const { own } = await import("../api-client.ts");
      const api = await connector.api();
      const { version, exec, limits, options, updated, report } = await api.json<ActionView>({
        path: own("actions", name),
        query: { code: false },
      });
      if (!report)
        return output.result(
          { name, version, steps: exec.components },
          `${name} ${version} is a sequence of ${exec.components?.join(", ")}`,
        );
      const clones = await api.json<ClonesView>({ path: own("clones", name) });
      const { snapshot, jit, warnings, stages } = report;
      const workingSet =
        snapshot.workingSetBytes === undefined ? "not recorded" : formatBytes(snapshot.workingSetBytes);
      const rows = [
        ...section("runs", [
          `${exec.kind}, ${report.handler} (${report.style} style), ${limits.memory} MB, up to ${formatMs(limits.timeout)}`,
        ]),
        ...section("deployed", [
          `${formatTime(updated)}, in ${formatMs(stages.reduce((total, { ms }) => total + ms, 0))}`,
        ]),
        ...section("snapshot", [`${snapshot.stage}, ${formatBytes(snapshot.bytes)}`]),
        ...section("working set", [`${workingSet}; restore: ${snapshot.restore ?? "none"}`]),
        ...section("compiled", [jit.compiled.join(", ") || "nothing"]),
        ...section(
          "skipped",
          jit.skipped.map((one) => `${one.name}: ${one.reason}`),
        ),
        ...section("warnings", warnings),
        ...section(
          "clones",
          clones.map(
            (one) =>
              `${one.busy} busy, ${one.warm} warm, ${one.spare} spare on ${one.invoker}${one.hasSnapshot ? "" : ", whose snapshot is not ready"}`,
          ),
        ),
      ];
      output.result(
        { name, version, url: api.urlOf(name), kind: exec.kind, limits, options, ...report, clones },
        `${name} ${version}\n${formatTable(rows)}`,
      );
    });

import type { VNode } from "preact";
import { linkTo } from "../address.ts";
import { type Action, own, type Query, type Statistics, type Totals, type Version } from "../api.ts";
import { count, dateAndTime, duration } from "../format.ts";
import { mayChange, useSession, useTask } from "../session.ts";
import { Card, type Column, Problem, Table } from "./basics.tsx";

const KEY_ID_CHARS = 8;

interface VersionsProps {
  name: string;
  versions: Version[];
  statistics: Statistics | undefined;
  onChange(): void;
}

export function Versions({ name, versions, statistics, onChange }: VersionsProps): VNode {
  const { api, access } = useSession();
  const task = useTask<string>();

  function change(verb: "promote" | "rollback", query: Query, outcome: string): void {
    task.run(async () => {
      const { version } = await api.post<Action>(own("versions", name, verb), query);
      onChange();
      return `${version} ${outcome}.`;
    });
  }

  function promote(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const weight = Number(form.get("weight"));
    const outcome = weight === 100 ? "is live" : `takes ${weight}% of the calls`;
    change("promote", { version: String(form.get("version")), weight }, outcome);
  }

  const totalsOf = ({ version }: Version): Totals | undefined =>
    statistics?.versions.find((totals) => totals.version === version);

  function linkToCalls(version: Version, number: number | undefined, status?: string): VNode | string {
    if (!number) return statistics ? "0" : "";
    const href = linkTo("calls", undefined, { name, version: version.version, status });
    return (
      <a href={href} class={status && "bad"}>
        {count(number)}
      </a>
    );
  }

  function meanOf(version: Version): string | undefined {
    const totals = totalsOf(version);
    return totals && duration(totals.meanMs);
  }

  const columns: Column<Version>[] = [
    { title: "Version", cell: ({ version, live }) => (live ? <strong>{version} live</strong> : version) },
    { title: "Share", kind: "number", cell: ({ weight }) => weight > 0 && `${weight}%` },
    { title: "Calls", kind: "number", cell: (one) => linkToCalls(one, totalsOf(one)?.calls) },
    { title: "Failures", kind: "number", cell: (one) => linkToCalls(one, totalsOf(one)?.failures, "error") },
    { title: "Mean", kind: "number", cell: meanOf },
    { title: "Deployed", cell: ({ created }) => dateAndTime(created) },
    {
      title: "By key",
      cell: ({ deployedBy }) => deployedBy && <code title={deployedBy}>{deployedBy.slice(0, KEY_ID_CHARS)}</code>,
    },
  ];
  const others = versions.filter(({ live }) => !live);
  return (
    <Card title="Versions">
      <Table columns={columns} rows={versions} keyOf={({ version, created }) => `${version} ${created}`} ifEmpty="" />
      {mayChange(access) && others.length > 0 && (
        <form class="fields" onSubmit={promote}>
          <label>
            Version to promote
            <select name="version">
              {others.map(({ version }) => (
                <option key={version}>{version}</option>
              ))}
            </select>
          </label>
          <label>
            Percent of calls
            <input name="weight" type="number" min={0} max={100} defaultValue={100} required />
          </label>
          <button type="submit" aria-disabled={task.isRunning}>
            Promote
          </button>
          <button
            type="button"
            class="quiet"
            aria-disabled={task.isRunning}
            onClick={() => change("rollback", {}, "takes all calls")}
          >
            Roll back
          </button>
        </form>
      )}
      <p role="status">{task.isRunning ? "Making the version ready…" : task.value}</p>
      <Problem>{task.problem}</Problem>
    </Card>
  );
}

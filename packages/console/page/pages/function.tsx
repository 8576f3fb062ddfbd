import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { linkTo } from "../address.ts";
import { type Action, type Api, type Call, LARGEST_PAGE, own, type Statistics, type Version } from "../api.ts";
import { duration, megabytes } from "../format.ts";
import { Card, type Column, Facts, Table, WhenLoaded } from "../parts/basics.tsx";
import { CallList, PhaseBar, totalOf } from "../parts/call-list.tsx";
import { Chart } from "../parts/chart.tsx";
import { TestForm } from "../parts/test-form.tsx";
import { Versions } from "../parts/versions.tsx";
import { mayChange, REFRESH_MS, useLoaded, useSession } from "../session.ts";

/** The chart has 60 steps, of so many minutes each. */
const RANGES = { "Last hour": 1, "Last 6 hours": 6, "Last day": 24, "Last week": 168 };
const FAILURES_SHOWN = 5;
const LONGEST_SETTING_SHOWN = 200;
const START_KINDS = ["cold", "snapshot", "spare", "warm"];

interface Described {
  action: Action;
  versions: Version[];
}

async function describe(api: Api, name: string): Promise<Described> {
  const action = await api.get<Action>(own("actions", name), { code: false });
  return { action, versions: action.report ? await api.get(own("versions", action.path)) : [] };
}

export function FunctionPage({ name }: { name: string }): VNode {
  const { api, access } = useSession();
  const [stepMinutes, setStepMinutes] = useState(1);
  const described = useLoaded(name, () => describe(api, name), REFRESH_MS);
  const readStatistics = (): Promise<Statistics> => api.get(own("statistics", name), { stepMinutes });
  const statistics = useLoaded(`${name} ${stepMinutes}`, readStatistics, 2 * REFRESH_MS);

  const range = (
    <select aria-label="Time shown" onChange={(event) => setStepMinutes(Number(event.currentTarget.value))}>
      {Object.entries(RANGES).map(([title, minutes]) => (
        <option key={title} value={minutes}>
          {title}
        </option>
      ))}
    </select>
  );
  const cards = ({ action, versions }: Described): VNode => (
    <div class="columns">
      <div>
        <Card title="Calls, errors and latency" aside={range}>
          <WhenLoaded loaded={statistics}>{({ steps }) => <Chart steps={steps} />}</WhenLoaded>
        </Card>
        {action.report && (
          <Versions name={action.path} versions={versions} statistics={statistics.value} onChange={described.reload} />
        )}
        <LatestFailures name={action.path} />
        {action.report && <Starts name={action.path} />}
      </div>
      <div>
        <Overview action={action} />
        {mayChange(access) && <TestForm action={action} versions={versions} />}
        {action.report && <JitReport report={action.report} />}
      </div>
    </div>
  );
  return (
    <>
      <h1>{name}</h1>
      <WhenLoaded loaded={described}>{cards}</WhenLoaded>
    </>
  );
}

function Overview({ action: { path, version, url, origin, exec, report } }: { action: Action }): VNode {
  const { api } = useSession();
  const readSettings = async (): Promise<Record<string, string>> =>
    report ? (await api.get<{ settings: Record<string, string> }>(own("settings", path))).settings : {};
  const settings = useLoaded(version, readSettings);
  const abridged = (value: string): string =>
    value.length > LONGEST_SETTING_SHOWN ? `${value.slice(0, LONGEST_SETTING_SHOWN)}…` : value;
  return (
    <Card title="Address and settings">
      <Facts
        facts={[
          ["URL", <code key="url">{url}</code>],
          ["Origin", <code key="origin">{origin}</code>],
          ["Kind", exec.kind],
          ["Steps", exec.components?.join(", ")],
          ["Snapshot", report && `${report.snapshot.stage}, ${megabytes(report.snapshot.bytes)}`],
        ]}
      />
      <WhenLoaded loaded={settings}>
        {(all) => <Facts facts={Object.entries(all).map(([setting, value]) => [setting, abridged(value)])} />}
      </WhenLoaded>
    </Card>
  );
}

function LatestFailures({ name }: { name: string }): VNode {
  const { api } = useSession();
  const query = { name, status: "error", by: "end", limit: FAILURES_SHOWN };
  const failures = useLoaded(name, () => api.get<Call[]>(own("activations"), query), 2 * REFRESH_MS);
  return (
    <Card title="Latest failures" aside={<a href={linkTo("calls", undefined, { name })}>All its calls</a>}>
      <WhenLoaded loaded={failures}>{(calls) => <CallList calls={calls} ifEmpty="None." />}</WhenLoaded>
    </Card>
  );
}

/** The calls of one kind of start, quickest first. */
type Kind = [string, Call[]];

const callAt = ([, calls]: Kind, fraction: number): Call => calls[Math.ceil(fraction * calls.length) - 1] as Call;

const START_COLUMNS: Column<Kind>[] = [
  { title: "Start", cell: ([kind]) => kind },
  { title: "Calls", kind: "number", cell: ([, calls]) => calls.length },
  { title: "Median", kind: "number", cell: (kind) => duration(totalOf(callAt(kind, 0.5))) },
  { title: "p99", kind: "number", cell: (kind) => duration(totalOf(callAt(kind, 0.99))) },
  { title: "The median call", cell: (kind) => <PhaseBar call={callAt(kind, 0.5)} /> },
];

function Starts({ name }: { name: string }): VNode {
  const { api } = useSession();
  const query = { name, by: "end", limit: LARGEST_PAGE };
  const latest = useLoaded(name, () => api.get<Call[]>(own("activations"), query), 2 * REFRESH_MS);
  function table(calls: Call[]): VNode {
    const sorted = calls.toSorted((one, other) => totalOf(one) - totalOf(other));
    const kinds = START_KINDS.map((kind): Kind => [kind, sorted.filter(({ startKind }) => startKind === kind)]);
    const rows = kinds.filter(([, ofKind]) => ofKind.length > 0);
    return <Table columns={START_COLUMNS} rows={rows} keyOf={([kind]) => kind} ifEmpty="No calls yet." />;
  }
  return (
    <Card title="Latency by kind of start" aside={<span class="faint">of the last {LARGEST_PAGE} calls</span>}>
      <WhenLoaded loaded={latest}>{table}</WhenLoaded>
    </Card>
  );
}

function JitReport({ report: { jit, snapshot, warnings } }: { report: NonNullable<Action["report"]> }): VNode {
  const notes = [snapshot.reason, ...warnings].filter(Boolean);
  return (
    <Card title="JIT report">
      <Facts
        facts={[
          ["Compiled", jit.compiled.join(", ") || "nothing"],
          ...jit.skipped.map(({ name, reason }): [string, string] => [name, reason]),
        ]}
      />
      {notes.map((note) => (
        <p key={note} class="faint">
          {note}
        </p>
      ))}
    </Card>
  );
}

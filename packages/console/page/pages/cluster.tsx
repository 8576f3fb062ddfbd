import type { VNode } from "preact";
import type { Invoker, Status } from "../api.ts";
import { count } from "../format.ts";
import { Card, type Column, Facts, Table, WhenLoaded } from "../parts/basics.tsx";
import { REFRESH_MS, useLoaded, useSession } from "../session.ts";

const clonesOf = ({ clones }: Pick<Invoker, "clones">): string =>
  `${clones.busy} busy, ${clones.warm} warm, ${clones.spare} spare`;

const COLUMNS: Column<Invoker>[] = [
  { title: "Name", kind: "name", cell: ({ id }) => id },
  { title: "State", cell: ({ state }) => <span class={state === "ready" ? "good" : "bad"}>{state}</span> },
  { title: "Sandbox", cell: ({ vmm, accel }) => `${vmm} (${accel})` },
  { title: "Snapshots", kind: "number", cell: ({ snapshots }) => snapshots },
  { title: "Clones", cell: clonesOf },
  { title: "Waiting", kind: "number", cell: ({ queued }) => queued },
  { title: "Memory in use", kind: "number", cell: ({ memoryMb }) => `${count(memoryMb.resident)} MB` },
];

function Tile({ title, figure, note }: Record<"title" | "figure" | "note", string>): VNode {
  return (
    <section class="card" aria-label={title}>
      <span class="faint">{title}</span>
      <strong>{figure}</strong>
      <span class="faint">{note}</span>
    </section>
  );
}

function Overview({ status }: { status: Status }): VNode {
  const { version, functions, clones, queued, memoryMb, controllers, invokers } = status;
  const saved = memoryMb.unshared - memoryMb.resident;
  return (
    <>
      <div class="tiles">
        <Tile title="Functions" figure={count(functions)} note="in all namespaces" />
        <Tile title="Clones" figure={count(clones.busy + clones.warm + clones.spare)} note={clonesOf(status)} />
        <Tile title="Calls waiting" figure={count(queued)} note="for a clone" />
        <Tile
          title="Memory in use"
          figure={`${count(memoryMb.resident)} MB`}
          note={`sharing saves ${count(saved)} MB`}
        />
        <Tile title="Memory admitted" figure={`${count(memoryMb.used)} MB`} note={`of ${count(memoryMb.budget)} MB`} />
      </div>
      <Card title="Invokers">
        <Table columns={COLUMNS} rows={invokers} keyOf={({ id }) => id} ifEmpty="None has joined." />
      </Card>
      <Card title="Controllers">
        <Facts
          facts={[
            ["Names", controllers.join(", ")],
            ["This one's release", version],
          ]}
        />
      </Card>
    </>
  );
}

export function ClusterPage(): VNode {
  const { api } = useSession();
  const loaded = useLoaded("", () => api.get<Status>("status"), REFRESH_MS);
  return (
    <>
      <h1>Cluster</h1>
      <WhenLoaded loaded={loaded}>{(status) => <Overview status={status} />}</WhenLoaded>
    </>
  );
}

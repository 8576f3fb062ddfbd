import type { VNode } from "preact";
import { type Address, linkTo } from "../address.ts";
import { own } from "../api.ts";
import { dateAndTime, duration } from "../format.ts";
import { Card, type Column, Table, WhenLoaded } from "../parts/basics.tsx";
import { REFRESH_MS, useLoaded, useSession } from "../session.ts";

interface Run {
  id: string;
  name: string;
  state: string;
  progress: number;
  startedAt: number;
  elapsedMs: number;
}

const COLUMNS: Column<Run>[] = [
  { title: "Run", kind: "name", cell: ({ id, name }) => <a href={linkTo("pipelines", id)}>{name}</a> },
  { title: "State", cell: ({ state }) => state },
  { title: "Started", cell: ({ startedAt }) => dateAndTime(startedAt) },
  { title: "Took", kind: "number", cell: ({ elapsedMs }) => duration(elapsedMs) },
  { title: "Progress", cell: ({ progress }) => <progress value={progress} /> },
];

/** Until a run is chosen, the latest one's timeline is shown. */
export function PipelinesPage({ name: chosenId }: Address): VNode {
  const { api } = useSession();
  const runs = useLoaded("", () => api.get<Run[]>(own("pipelines")), REFRESH_MS);
  const shown = runs.value?.find(({ id }) => id === (chosenId ?? id));
  return (
    <>
      <h1>Pipelines</h1>
      <Card title="Runs">
        <WhenLoaded loaded={runs}>
          {(all) => <Table columns={COLUMNS} rows={all} keyOf={({ id }) => id} ifEmpty="No pipeline has run yet." />}
        </WhenLoaded>
      </Card>
      {shown && <Timeline run={shown} />}
    </>
  );
}

/** As an image, the drawing can run no script. */
function Timeline({ run: { id, name } }: { run: Run }): VNode {
  const { api } = useSession();
  const drawing = useLoaded(id, () => api.text(own("pipelines", id, "timeline")), REFRESH_MS);
  return (
    <Card title="Timeline">
      <WhenLoaded loaded={drawing}>
        {(svg) => (
          <img src={`data:image/svg+xml,${encodeURIComponent(svg)}`} alt={`The workers of ${name}, over time`} />
        )}
      </WhenLoaded>
    </Card>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Address, linkTo } from "../address.ts";
import { type Action, type Api, LARGEST_PAGE, own } from "../api.ts";
import { count, dateAndTime } from "../format.ts";
import { Card, type Column, Table, WhenLoaded } from "../parts/basics.tsx";
import { markHistoryEntry } from "../saved-key.ts";
import { REFRESH_MS, useLoaded, useSession } from "../session.ts";

const MOST_SHOWN = 500;

const COLUMNS: Column<Action>[] = [
  { title: "Name", kind: "name", cell: ({ path }) => <a href={linkTo("functions", path)}>{path}</a> },
  { title: "Version", cell: ({ version }) => version },
  { title: "Kind", cell: ({ exec }) => exec.kind },
  { title: "Snapshot", cell: ({ report }) => report?.snapshot.stage },
  { title: "Access", cell: (action) => (action.public ? "public" : "key") },
  { title: "Deployed", cell: ({ updated }) => dateAndTime(updated) },
];

async function allActions(api: Api): Promise<Action[]> {
  const actions: Action[] = [];
  // A page that is not full leaves the count short of `skip`, and is the last.
  for (let skip = 0; actions.length === skip; skip += LARGEST_PAGE) {
    actions.push(...(await api.get<Action[]>(own("actions"), { limit: LARGEST_PAGE, skip })));
  }
  return actions.sort((one, other) => one.path.localeCompare(other.path));
}

export function FunctionsPage({ query }: Address): VNode {
  const { api } = useSession();
  const [search, setSearch] = useState(query.search ?? "");
  const actions = useLoaded("", () => allActions(api), 2 * REFRESH_MS);

  function searchFor(text: string): void {
    setSearch(text);
    markHistoryEntry(linkTo("functions", undefined, { search: text }));
  }

  function list(all: Action[]): VNode {
    const found = all.filter(({ path }) => path.toLowerCase().includes(search.trim().toLowerCase()));
    const ifEmpty = all.length > 0 ? "No function has such a name." : "None yet. fw deploy FILE adds one.";
    return (
      <>
        <Table columns={COLUMNS} rows={found.slice(0, MOST_SHOWN)} keyOf={({ path }) => path} ifEmpty={ifEmpty} />
        {found.length > MOST_SHOWN && (
          <p class="faint">And {count(found.length - MOST_SHOWN)} more. Search for them.</p>
        )}
      </>
    );
  }

  return (
    <>
      <h1>Functions</h1>
      <Card title="All functions">
        <label>
          Search
          <input type="search" value={search} onInput={(event) => searchFor(event.currentTarget.value)} />
        </label>
        <WhenLoaded loaded={actions}>{list}</WhenLoaded>
      </Card>
    </>
  );
}

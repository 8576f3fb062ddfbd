import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Address, goTo, linkTo } from "../address.ts";
import { type Api, type Call, own, type Query } from "../api.ts";
import { Card, WhenLoaded } from "../parts/basics.tsx";
import { CallList, endOf } from "../parts/call-list.tsx";
import { REFRESH_MS, useLoaded, useSession } from "../session.ts";

const PAGE = 50;
const ACTIVATION_ID = /^[0-9a-f]{32}$/i;

/** The page's address has its filters. `from` and `to` are in the browser's time zone. */
function filterOf({ name, version, status, text, from, to }: Address["query"]): Query {
  const timeOf = (local: string | undefined): number | undefined => Date.parse(local ?? "") || undefined;
  const lastMinute = timeOf(to);
  return { name, version, status, text, by: "end", since: timeOf(from), upto: lastMinute && lastMinute + 59_999 };
}

/** One more than a page is read, to tell whether there are older calls. */
function readPage(api: Api, query: Address["query"]): Promise<Call[]> {
  const filter = filterOf(query);
  return api.get(own("activations"), { ...filter, upto: query.upto ?? filter.upto, skip: query.skip, limit: PAGE + 1 });
}

/** The list stays as it was read, so that no row moves while somebody reads it. Newer calls are only announced. */
export function CallsPage({ query }: Address): VNode {
  const { api } = useSession();
  const subject = JSON.stringify(query);
  const page = useLoaded(subject, () => readPage(api, query));
  const { upto, skip, ...filters } = query;
  const newest = page.value?.[0];

  async function hasNewer(): Promise<boolean> {
    if (!page.value || upto) return false;
    // Only what has ended since the newest call is searched. With no such call, a search for text is not repeated.
    const since = newest ? endOf(newest) : filterOf(query).since;
    if (!newest && query.text) return false;
    const [latest] = await api.get<Call[]>(own("activations"), { ...filterOf(query), since, limit: 1 });
    return latest !== undefined && latest.activationId !== newest?.activationId;
  }
  const news = useLoaded(`${subject} ${page.value && (newest?.activationId ?? "")}`, hasNewer, REFRESH_MS);

  function list(calls: Call[]): VNode {
    const [first] = calls;
    // Pages are counted from one call's end, so that calls that end meanwhile do not shift them.
    const pageAt = (offset: number): string =>
      linkTo("calls", undefined, {
        ...filters,
        upto: upto ?? (first && endOf(first)),
        skip: Number(skip ?? 0) + offset,
      });
    return (
      <>
        <CallList calls={calls.slice(0, PAGE)} ifEmpty="No call matches." />
        <nav aria-label="Pages">
          {upto && <a href={linkTo("calls", undefined, filters)}>Latest</a>}
          {Number(skip) >= PAGE && <a href={pageAt(-PAGE)}>Newer</a>}
          {calls.length > PAGE && <a href={pageAt(PAGE)}>Older</a>}
        </nav>
      </>
    );
  }

  const showNewer = (
    <span role="status">
      {news.value && (
        <button type="button" class="quiet" onClick={page.reload}>
          Show newer calls
        </button>
      )}
    </span>
  );
  return (
    <>
      <h1>Calls</h1>
      <Filters query={filters} onSame={page.reload} />
      <Card title="Matching calls" aside={showNewer}>
        <WhenLoaded loaded={page}>{list}</WhenLoaded>
      </Card>
    </>
  );
}

function Filters({ query, onSame }: { query: Address["query"]; onSame(): void }): VNode {
  const [status, setStatus] = useState("");
  useEffect(() => setStatus(query.status ?? ""), [query.status]);

  function find(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const given = Object.fromEntries(Array.from(form, ([field, value]) => [field, String(value).trim()]));
    const text = given.text ?? "";
    const link = ACTIVATION_ID.test(text) ? linkTo("calls", text.toLowerCase()) : linkTo("calls", undefined, given);
    if (link === location.hash) onSame();
    else goTo(link);
  }
  const textField = (title: string, name: string): VNode => (
    <label class={name === "text" ? "wide" : undefined}>
      {title}
      <input key={query[name]} name={name} defaultValue={query[name]} />
    </label>
  );
  const timeField = (title: string, name: string): VNode => (
    <label>
      {title}
      <input key={query[name]} name={name} type="datetime-local" defaultValue={query[name]} />
    </label>
  );
  const statuses = { "": "any", error: "failed", success: "succeeded" };
  return (
    <form class="card fields" aria-label="Filters" onSubmit={find}>
      {textField("Function", "name")}
      {textField("Version", "version")}
      <label>
        Status
        <select name="status" value={status} onChange={(event) => setStatus(event.currentTarget.value)}>
          {Object.entries(statuses).map(([value, title]) => (
            <option key={value} value={value}>
              {title}
            </option>
          ))}
        </select>
      </label>
      {timeField("From", "from")}
      {timeField("To", "to")}
      {textField("Text, or a call's id", "text")}
      <button type="submit">Find</button>
    </form>
  );
}

import type { ComponentChildren, VNode } from "preact";
import { messageOf, Refusal } from "../api.ts";
import type { Loaded } from "../session.ts";

interface CardProps {
  title: string;
  /** Stands beside the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ title, aside, children }: CardProps): VNode {
  return (
    <section class="card" aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Problem({ children }: { children: ComponentChildren }): VNode | null {
  if (!children) return null;
  return (
    <p class="bad" role="alert">
      {children}
    </p>
  );
}

interface WhenLoadedProps<Value> {
  loaded: Loaded<Value>;
  children(value: Value): ComponentChildren;
}

/** Where there is a value to show, the page's own notice says that the platform does not answer. */
export function WhenLoaded<Value>({ loaded: { value, error }, children }: WhenLoadedProps<Value>): VNode {
  const isGone = error instanceof Refusal && error.status < 500;
  if (error && (value === undefined || isGone)) return <Problem>{messageOf(error)}</Problem>;
  if (value === undefined) return <p class="faint">Loading…</p>;
  return (
    <>
      {error instanceof Refusal && <Problem>What follows is stale. {error.message}</Problem>}
      {children(value)}
    </>
  );
}

export interface Column<Row> {
  title: string;
  /** A name may be long, and is the only thing that is broken across lines. */
  kind?: "name" | "number";
  cell(row: Row): ComponentChildren;
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string;
  ifEmpty: string;
}

/** On a narrow screen each row becomes a block, in which a cell is labelled by its `data-title`. */
export function Table<Row>({ columns, rows, keyOf, ifEmpty }: TableProps<Row>): VNode {
  if (rows.length === 0) return <p class="faint">{ifEmpty}</p>;
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} class={kind} scope="col">
              {title}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)}>
            {columns.map(({ title, kind, cell }) => (
              <td key={title} class={kind} data-title={title}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: [string, ComponentChildren][] }): VNode {
  const known = facts.filter(([, value]) => value !== undefined && value !== false);
  return (
    <dl>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

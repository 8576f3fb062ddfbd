export type Row = Record<string, string | number>;

/** Each string names a column. */
export type Chart =
  | { kind: "bars"; label: string; values: string[]; unit: string; facet?: string }
  | { kind: "lines"; x: string; y: string; series: string };

export interface Target {
  measure: string;
  figure: number;
  target: string;
  isMet: boolean;
}

/** One experiment's results. `id` names its files. */
export interface Section {
  id: string;
  title: string;
  method: string;
  rows: Row[];
  chart?: Chart;
  targets?: Target[];
}

export interface Report {
  host: string;
  date: string;
  sections: Section[];
}

export const atLeast = (measure: string, figure: number, bound: number): Target => ({
  measure,
  figure,
  target: `at least ${bound}`,
  isMet: figure >= bound,
});

export const atMost = (measure: string, figure: number, bound: number): Target => ({
  measure,
  figure,
  target: `at most ${bound}`,
  isMet: figure <= bound,
});

function decimalsFor(value: number): number {
  if (Number.isInteger(value) || Math.abs(value) >= 100) return 0;
  return Math.abs(value) >= 10 ? 1 : 2;
}

export function formatCell(value: string | number | undefined): string {
  if (typeof value !== "number") return value ?? "";
  const digits = decimalsFor(value);
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export const columnsOf = (rows: Row[]): string[] => [...new Set(rows.flatMap(Object.keys))];

/** The heading, then each row. */
export function cellsOf(rows: Row[]): string[][] {
  const columns = columnsOf(rows);
  return [columns, ...rows.map((row) => columns.map((column) => formatCell(row[column])))];
}

export const targetRows = (targets: Target[]): Row[] =>
  targets.map(({ measure, figure, target, isMet }) => ({ measure, figure, target, result: isMet ? "met" : "missed" }));

import { cellsOf, columnsOf, type Report, type Row, targetRows } from "./section.ts";

function table(rows: Row[]): string {
  const cells = cellsOf(rows);
  const columns = columnsOf(rows).map((name, column) => ({
    width: Math.max(...cells.map((line) => line[column]?.length ?? 0)),
    isFigure: rows.some((row) => typeof row[name] === "number"),
  }));
  const align = (line: string[]): string[] =>
    columns.map(({ width, isFigure }, column) => {
      const cell = line[column] ?? "";
      return isFigure ? cell.padStart(width) : cell.padEnd(width);
    });
  return cells.map((line) => `  ${align(line).join("  ")}`.trimEnd()).join("\n");
}

export function formatReport({ host, sections }: Report): string {
  const targets = sections.flatMap((section) => section.targets ?? []);
  return [
    host,
    ...sections.map(({ title, rows }) => `${title}\n${table(rows)}`),
    ...(targets.length > 0 ? [`Targets\n${table(targetRows(targets))}`] : []),
  ].join("\n\n");
}

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { drawChart } from "./chart.ts";
import { cellsOf, columnsOf, type Report, type Row, targetRows } from "./section.ts";

const STYLE = `body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#222}
table{border-collapse:collapse;margin:1rem 0;font-variant-numeric:tabular-nums}
td,th{padding:.2rem .7rem;border-bottom:1px solid #ddd;text-align:left}svg{max-width:100%}`;

const html = (text: string): string => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function table(rows: Row[]): string {
  const line = (cells: string[], index: number): string =>
    `<tr>${cells.map((cell) => `<${index === 0 ? "th" : "td"}>${html(cell)}`).join("")}`;
  return `<table>${cellsOf(rows).map(line).join("\n")}</table>`;
}

function csv(rows: Row[]): string {
  const columns = columnsOf(rows);
  const field = (value: Row[string] = ""): string =>
    typeof value === "number" ? String(Number(value.toPrecision(6))) : `"${value.replaceAll('"', '""')}"`;
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  return lines.map((values) => `${values.map((value) => field(value)).join(",")}\n`).join("");
}

/** Writes report.json and report.html, and for each section a CSV and any chart. */
export async function writeReport(folder: string, report: Report): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
  const targets = report.sections.flatMap((section) => section.targets ?? []);
  const page = [
    `<!doctype html><html lang="en"><meta charset="utf-8"><title>Fireworks benchmark</title><style>${STYLE}</style>`,
    `<h1>Fireworks benchmark</h1><p>${html(report.host)}, ${report.date}</p>`,
    targets.length > 0 ? `<h2>Targets</h2>${table(targetRows(targets))}` : "",
  ];
  for (const { id, title, method, rows, chart } of report.sections) {
    const svg = chart ? drawChart(chart, rows) : "";
    if (svg) await writeFile(join(folder, `${id}.svg`), svg);
    await writeFile(join(folder, `${id}.csv`), csv(rows));
    page.push(`<h2>${html(title)}</h2><p>${html(method)}</p>${svg}${table(rows)}`);
  }
  await writeFile(join(folder, "report.html"), page.join("\n"));
}

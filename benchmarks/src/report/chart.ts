import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { sum } from "../measure.ts";
import { type Chart, formatCell, type Row } from "./section.ts";

const WIDTH = 760;
const BAR_HEIGHT = 22;
/** Told apart by people with any common colour blindness. */
const COLOURS = ["#0072b2", "#e69f00", "#999999", "#009e73"];

interface Panel {
  height: number;
  options: Plot.PlotOptions;
}

function legend(names: string[]): Panel {
  const at = (_: string, index: number): number => index;
  const marks = [
    Plot.dot(names, { x: at, fill: (name, index) => COLOURS[index] ?? name, r: 6, symbol: "square" }),
    Plot.text(names, { x: at, textAnchor: "start", dx: 12 }),
  ];
  return {
    height: 28,
    options: { marks, marginLeft: 190, x: { domain: [0, 4], axis: null }, color: { type: "identity" } },
  };
}

function bars({ label, values, unit }: Extract<Chart, { kind: "bars" }>, rows: Row[], heading: string): Panel {
  const totalOf = (row: Row): number => sum(values.map((value) => Number(row[value])));
  const parts = rows.flatMap((row) => values.map((part) => ({ name: row[label], part, amount: Number(row[part]) })));
  const marks = [
    Plot.barX(parts, { x: "amount", y: "name", fill: "part", order: values }),
    Plot.text(rows, { x: totalOf, y: label, text: (row) => formatCell(totalOf(row)), textAnchor: "start", dx: 5 }),
  ];
  const scales = {
    x: {
      axis: "top",
      grid: true,
      label: heading ? `${heading} (${unit})` : unit,
      labelAnchor: "left",
      labelArrow: "none",
    },
    y: { domain: rows.map((row) => row[label]), label: null },
    color: { domain: values, range: COLOURS },
  } as const;
  const margins = { marginTop: 40, marginLeft: 190, marginRight: 70, marginBottom: 8 };
  return { height: 48 + BAR_HEIGHT * rows.length, options: { marks, ...scales, ...margins } };
}

function lines({ x, y, series }: Extract<Chart, { kind: "lines" }>, rows: Row[]): Panel[] {
  const names = [...new Set(rows.map((row) => String(row[series])))];
  const marks = [Plot.line(rows, { x, y, z: series, stroke: series }), Plot.dot(rows, { x, y, fill: series })];
  const scales = { y: { grid: true, zero: true }, color: { domain: names, range: COLOURS } };
  return [
    legend(names),
    { height: 320, options: { marks, ...scales, marginLeft: 70, marginTop: 30, marginBottom: 40 } },
  ];
}

function panelsOf(chart: Chart, rows: Row[]): Panel[] {
  if (chart.kind === "lines") return lines(chart, rows);
  const facets = Map.groupBy(rows, (row) => String(row[chart.facet ?? ""] ?? ""));
  const panels = [...facets].map(([heading, own]) => bars(chart, own, heading));
  return chart.values.length > 1 ? [legend(chart.values), ...panels] : panels;
}

/** An SVG file. Each facet has a scale of its own, since they differ a thousandfold. */
export function drawChart(chart: Chart, rows: Row[]): string {
  const { document } = parseHTML("<html></html>");
  let top = 0;
  const drawn = panelsOf(chart, rows).map(({ height, options }) => {
    const svg = Plot.plot({ ...options, document, height, width: WIDTH }).outerHTML;
    top += height;
    return `<g transform="translate(0,${top - height})">${svg}</g>`;
  });
  const size = `width="${WIDTH}" height="${top}" viewBox="0 0 ${WIDTH} ${top}"`;
  const paper = '<rect width="100%" height="100%" fill="#fff"/>';
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} color="#222">${paper}${drawn.join("")}</svg>\n`;
}

import type { Attempt, RunReport } from "./run-report.ts";

const WIDTH = 760;
const LEFT = 70;
const TOP = 34;
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"];
const MAX_PLOT_HEIGHT = 600;

/** Replaces all that could be read as markup, since a report's names come from a user. */
const text = (given: string): string => given.replace(/[^\w .,:-]/g, "?");

/**
 * An SVG with a row for each worker and a bar for each call. A failed or beaten call is pale, and a cover is
 * outlined.
 */
export function drawTimeline({ attempts, elapsedMs }: Pick<RunReport, "attempts" | "elapsedMs">): string {
  const nodes = [...new Set(attempts.map(({ node }) => node))];
  const rows = 1 + Math.max(0, ...attempts.map(({ worker }) => worker));
  const rowHeight = Math.min(18, MAX_PLOT_HEIGHT / rows);
  const bottom = TOP + rows * rowHeight;
  const x = (ms: number): number => Math.round(LEFT + ((WIDTH - LEFT - 30) * ms) / Math.max(1, elapsedMs));
  const colourOf = (node: string): string => COLOURS[nodes.indexOf(node) % COLOURS.length] as string;
  function bar({ node, first, worker, start, end = elapsedMs, outcome, isCover }: Attempt): string {
    const box = `x="${x(start)}" y="${TOP + worker * rowHeight}" width="${Math.max(1, x(end) - x(start) - 1)}" height="${0.85 * rowHeight}"`;
    const look = `fill="${colourOf(node)}" opacity="${outcome && outcome !== "done" ? 0.3 : 1}"${isCover ? ' stroke="#000"' : ""}`;
    return `<rect ${box} ${look}><title>${text(node)} from frame ${first}: ${outcome ?? "running"}</title></rect>`;
  }
  const legendStep = (WIDTH - LEFT) / Math.max(6, nodes.length);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 24}" font-family="sans-serif" font-size="12" fill="#222">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...nodes.map(
      (node, index) =>
        `<text x="${LEFT + index * legendStep}" y="20"><tspan fill="${colourOf(node)}">■</tspan> ${text(node)}</text>`,
    ),
    `<text x="6" y="${TOP + 12}">${rows} workers</text>`,
    ...attempts.map(bar),
    ...[0, 0.25, 0.5, 0.75, 1].map(
      (share) =>
        `<text x="${x(share * elapsedMs)}" y="${bottom + 16}" text-anchor="middle">${((share * elapsedMs) / 1000).toFixed(1)} s</text>`,
    ),
    "</svg>\n",
  ].join("\n");
}

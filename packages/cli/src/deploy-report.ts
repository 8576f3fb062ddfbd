import type { ActionView } from "@fireworks/controller";
import type { Progress } from "@fireworks/core";
import { formatBytes, formatMs, formatTable, shellWord } from "./format.ts";
import type { Output } from "./output.ts";

const NAMES_SHOWN = 12;
const LONGEST_SAMPLE_SHOWN = 200;

/** Prints each stage with its time as it ends, and a build's output as it comes. A terminal also shows the stage under way. */
export function stagePrinter(output: Output): Disposable & { onProgress: Progress } {
  function showCurrent(text: string): void {
    if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
  }
  return {
    onProgress(event) {
      showCurrent("");
      if (event.type === "output") output.say(event.lines.map((line) => `    ${line}`).join("\n"));
      else if (event.ms === undefined) showCurrent(`  ${event.stage} ...`);
      else output.say(`  ${event.stage.padEnd(28)}${formatMs(event.ms).padStart(9)}`);
    },
    [Symbol.dispose]: () => showCurrent(""),
  };
}

export function deployResult({ path: name, version, report, ...action }: ActionView, url: string) {
  if (!report) throw new Error(`${name} is a sequence.`);
  return { name, version, url, origin: action.origin, public: action.public, ...report };
}
export type DeployResult = ReturnType<typeof deployResult>;

export function formatDeploy(
  { name, version, style, handler, snapshot, jit, url, origin }: DeployResult,
  isLive: boolean,
  curl: string,
): string {
  const skipped = jit.skipped.map((entry) => `${entry.name}: ${entry.reason}`);
  const rows = [
    ["entry", `${handler} (${style} style)`],
    ["snapshot", `${snapshot.stage}, ${formatBytes(snapshot.bytes)}`],
    ...(snapshot.reason ? [["", snapshot.reason]] : []),
    ["compiled", abridged(jit.compiled).join(", ") || "nothing"],
    ...abridged(skipped).map((line, index) => [index === 0 ? "skipped" : "", line]),
    ["url", url],
    ...(style === "http" && isLive ? [["origin", origin]] : []),
  ];
  return `${name} ${version} is ${isLive ? "live" : "ready"}\n${formatTable(rows.map((row) => ["", ...row]))}\n\n${curl}`;
}

export function howToPromote({ name, version }: Pick<DeployResult, "name" | "version">, cron?: string): string {
  const how = `\`fw promote ${shellWord(name)} ${version}\` makes it live.`;
  return cron ? `${how} A schedule is no part of a version: \`fw config --cron\` sets it.` : how;
}

function abridged(items: string[]): string[] {
  const more = items.length - NAMES_SHOWN;
  return more > 1 ? [...items.slice(0, NAMES_SHOWN), `and ${more} more (--json lists all)`] : items;
}

/** `authorization` is a shell word. The first sample is the body, where an HTTP call would pass it on as it is. */
export function curlLine(result: DeployResult, authorization: string, sample: unknown): string {
  const json = JSON.stringify(sample) ?? "";
  const sendsSample = result.style === "openwhisk" && /^\{.+\}$/.test(json) && json.length <= LONGEST_SAMPLE_SHOWN;
  const words = ["curl"];
  if (!result.public) words.push("-H", authorization);
  if (sendsSample) words.push("-H", shellWord("Content-Type: application/json"), "-d", shellWord(json));
  words.push(shellWord(result.url));
  return words.join(" ");
}

import type { RunReport } from "@fireworks/pipelines";
import pLimit from "p-limit";
import { type ApiClient, ownPath } from "./api-client.ts";
import type { Output } from "./output.ts";

const SEND_EVERY_MS = 1000;
const BAR_CELLS = 30;

/** Shows a pipeline's progress to the user, and sends it to the platform, whose console shows it too. */
export class ProgressReporter {
  readonly #api: ApiClient;
  readonly #output: Output;
  /** Keeps an earlier report from overtaking a later one. */
  readonly #oneAtATime = pLimit(1);
  #sentAt = 0;
  #tenths = 0;

  constructor(api: ApiClient, output: Output) {
    this.#api = api;
    this.#output = output;
  }

  note(runId: string, report: RunReport): void {
    this.#show(report);
    if (report.state === "running" && Date.now() - this.#sentAt < SEND_EVERY_MS) return;
    this.#sentAt = Date.now();
    const request = { method: "PUT", path: ownPath("pipelines", runId), body: JSON.stringify(report) } as const;
    // The run does not depend on its reports. If one is lost, the console is only out of date.
    this.#oneAtATime(() => this.#api.send(request)).catch(() => {});
  }

  /** Resolves when every report so far has been sent, or has failed. */
  sent(): Promise<void> {
    return this.#oneAtATime(() => {});
  }

  /** A terminal gets a bar, and anything else a line for each tenth. */
  #show({ progress, state, attempts }: RunReport): void {
    const line = `${Math.floor(100 * progress)}%, ${attempts.filter(({ outcome }) => !outcome).length} workers`;
    const tenths = Math.floor(10 * progress);
    if (process.stderr.isTTY) {
      const bar = "#".repeat(Math.round(BAR_CELLS * progress)).padEnd(BAR_CELLS, "-");
      process.stderr.write(`\r\x1b[K${state === "running" ? `[${bar}] ${line}` : ""}`);
    } else if (tenths > this.#tenths) {
      this.#output.say(`  ${line}`);
    }
    this.#tenths = tenths;
  }
}

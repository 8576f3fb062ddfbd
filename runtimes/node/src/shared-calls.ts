/** In a clone that calls share: which are running, and what the host is told of them. */
import type { AgentMessage } from "@fireworks/core";
import type { Host } from "./channel.ts";
import { type PendingWork, pause } from "./pending-work.ts";

// Taken now, since user code may replace them.
const { setImmediate } = globalThis;
const { now } = Date;

/** Most calls end sooner than this, and the host then needs no other word of them. */
const WAITING_MS = 5;
/** Under steady traffic the next call comes sooner, and nobody need look for leftovers. */
const QUIET_MS = 20;

type Result = Omit<Extract<AgentMessage, { type: "result" }>, "type" | "pending" | "call">;

export class SharedCalls {
  readonly #host: Host;
  readonly #work: PendingWork;
  readonly #running = new Set<string>();
  /** Those that are running, of which the host has heard nothing yet. */
  readonly #unreported = new Set<string>();
  #unsent: [AgentMessage, string][] = [];
  #isAboutToReport = false;
  #isAboutToSend = false;
  #isWatchingLeftovers = false;
  #lastEnded = 0;
  #lastDeadline = 0;

  constructor(host: Host, work: PendingWork) {
    this.#host = host;
    this.#work = work;
  }

  isRunning(id: string): boolean {
    return this.#running.has(id);
  }

  begin(id: string): void {
    this.#running.add(id);
    this.#unreported.add(id);
    this.#reportSoon();
  }

  /** Results are gathered into one write, which comes after all that their calls print in this turn of the event loop. */
  end(id: string, deadline: number, result: Result, body = ""): void {
    this.#running.delete(id);
    this.#unreported.delete(id);
    this.#lastDeadline = Math.max(this.#lastDeadline, deadline);
    this.#unsent.push([{ type: "result", ...result, pending: true, call: id }, body]);
    // Nobody waits for the result of a web app's request, unless its seat is the one that the next request needs.
    const mayWait = body === "" && this.#running.size > 0;
    if (mayWait) this.#reportSoon();
    else if (!this.#isAboutToSend) setImmediate(() => this.#send());
    this.#isAboutToSend ||= !mayWait;
  }

  #reportSoon(): void {
    if (this.#isAboutToReport) return;
    this.#isAboutToReport = true;
    // A timer fires only when the event loop is free, which is just what the host wants to know.
    void pause(WAITING_MS).then(() => this.#reportWaiting());
  }

  #send(): void {
    this.#isAboutToSend = false;
    if (this.#unsent.length === 0) return;
    this.#host.sendAll(this.#unsent);
    this.#unsent = [];
    this.#lastEnded = now();
    if (this.#running.size === 0 && !this.#isWatchingLeftovers) void this.#watchLeftovers();
  }

  #reportWaiting(): void {
    this.#isAboutToReport = false;
    for (const call of this.#unreported) this.#unsent.push([{ type: "waiting", call }, ""]);
    this.#unreported.clear();
    this.#send();
  }

  async #watchLeftovers(): Promise<void> {
    const isQuiet = (): boolean => this.#running.size === 0 && this.#unsent.length === 0;
    this.#isWatchingLeftovers = true;
    do await pause(QUIET_MS);
    while (isQuiet() && now() - this.#lastEnded < QUIET_MS);
    const isIdle = isQuiet() && (await this.#work.untilIdle(this.#lastDeadline, isQuiet));
    this.#isWatchingLeftovers = false;
    // A call is under way, and this begins again when that has ended.
    if (!isQuiet()) return;
    // What outlives its deadline, such as an interval, runs on unnoticed.
    if (!isIdle) this.#work.moveAllToBackground();
    this.#host.send({ type: "idle" });
  }
}

import { FwError } from "@fireworks/core";
import type { Attempt } from "./run-report.ts";

const TRIES = 3;
const RETRY_PAUSE_MS = 500;
/** A task is a straggler when it has run so many times as long as its partner took, and this much more. */
const STRAGGLING = { factor: 2, slackMs: 1000 };

export interface Work<Result> {
  node: string;
  first: number;
  depth: number;
  /** May be called again, and twice at once. */
  attempt(): Promise<Result>;
}

interface Task extends Work<unknown>, PromiseWithResolvers<unknown> {
  /** The task of the same stage whose time shows whether this one straggles. */
  partner: Task | undefined;
  running: Set<Attempt>;
  failures: number;
  notBefore: number;
  isCovered: boolean;
  /** Set once it is done. */
  tookMs?: number;
}

export interface WorkersOptions {
  count: number;
  /** In ms since the run began. */
  now(): number;
  compare(one: Work<unknown>, other: Work<unknown>): number;
}

/**
 * Runs tasks on so many workers, and tries a failed one again. A stage's tasks form pairs, as in Sprocket: when one has
 * finished and the other straggles, a worker repeats the straggler's work, and the first result stands.
 */
export class Workers {
  readonly attempts: Attempt[] = [];
  readonly #options: WorkersOptions;
  readonly #open = new Set<Task>();
  readonly #lastOfNode = new Map<string, { task: Task; count: number }>();
  readonly #busy = new Set<number>();
  #isStopped = false;

  constructor(options: WorkersOptions) {
    this.#options = options;
  }

  run<Result>(work: Work<Result>): Promise<Result> {
    const { task: before, count = 0 } = this.#lastOfNode.get(work.node) ?? {};
    // Every task starts with the one before it as its partner, so that the last of an odd number has one too.
    const task: Task = {
      ...work,
      ...Promise.withResolvers(),
      partner: before,
      running: new Set(),
      failures: 0,
      notBefore: 0,
      isCovered: false,
    };
    // The first of a pair switches to the second, unless the partner that it started with has already finished.
    const isSecondOfPair = count % 2 === 1;
    if (before && isSecondOfPair && before.partner?.tookMs === undefined) before.partner = task;
    this.#lastOfNode.set(work.node, { task, count: count + 1 });
    this.#open.add(task);
    // Dispatching waits a microtask, so that tasks that are added together start in their order of priority.
    queueMicrotask(() => this.dispatch());
    return task.promise as Promise<Result>;
  }

  /** Starts attempts on the free workers, covers first. Call it regularly, since time alone makes a straggler. */
  dispatch(): void {
    const { count, now, compare } = this.#options;
    if (this.#isStopped || this.#busy.size >= count) return;
    const wanting = [...this.#open].filter((task) =>
      task.running.size === 0 ? now() >= task.notBefore : this.#straggles(task),
    );
    wanting.sort((one, other) => other.running.size - one.running.size || compare(one, other));
    for (const task of wanting.slice(0, count - this.#busy.size)) this.#start(task);
  }

  stop(): void {
    this.#isStopped = true;
  }

  #straggles({ running: [attempt], partner, isCovered }: Task): boolean {
    if (isCovered || !attempt || partner?.tookMs === undefined) return false;
    return this.#options.now() - attempt.start > STRAGGLING.factor * partner.tookMs + STRAGGLING.slackMs;
  }

  async #start(task: Task): Promise<void> {
    const { now } = this.#options;
    let worker = 0;
    while (this.#busy.has(worker)) worker++;
    const attempt: Attempt = {
      node: task.node,
      first: task.first,
      worker,
      start: now(),
      isCover: task.running.size > 0,
    };
    task.isCovered = attempt.isCover;
    this.#busy.add(worker);
    this.attempts.push(attempt);
    task.running.add(attempt);
    try {
      const result = await task.attempt();
      if (attempt.outcome === "beaten") return;
      this.#end(task, attempt, "done");
      for (const other of task.running) this.#end(task, other, "beaten");
      task.tookMs = now() - attempt.start;
      this.#open.delete(task);
      task.resolve(result);
    } catch (error) {
      // The other attempt's result stands, so this failure does not matter.
      if (attempt.outcome === "beaten") return;
      this.#end(task, attempt, "failed");
      task.notBefore = now() + RETRY_PAUSE_MS * 2 ** task.failures;
      // A full queue is no fault of the task's, so it gets more tries.
      task.failures += FwError.from(error).code === "OVERLOADED" ? 0.125 : 1;
      if (task.failures >= TRIES && task.running.size === 0) {
        this.#open.delete(task);
        task.reject(error);
      }
    }
    this.dispatch();
  }

  /** Frees the attempt's worker. A beaten attempt's call cannot be called off, so it runs on unheeded. */
  #end(task: Task, attempt: Attempt, outcome: Attempt["outcome"]): void {
    task.running.delete(attempt);
    attempt.end = this.#options.now();
    attempt.outcome = outcome;
    this.#busy.delete(attempt.worker);
  }
}

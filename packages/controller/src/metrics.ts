import { type ActivationRecord, MIB } from "@fireworks/core";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "@prometheus-io/client";
import type { ClusterView, InvokerView } from "./cluster/cluster-view.ts";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 900];

interface Declaration {
  name: string;
  help: string;
  labelNames: string[];
  registers: Registry[];
}

/** Counts the calls that this controller has taken. The gauges are the whole cluster's. */
export class Metrics {
  readonly registry = new Registry();
  readonly #calls: Counter<string>;
  readonly #errorReplies: Counter<string>;
  readonly #latency: Histogram<string>;

  constructor(cluster: () => ClusterView) {
    const registers = [this.registry];
    const declare = (name: string, help: string, ...labelNames: string[]): Declaration => ({
      name: `fw_${name}`,
      help,
      labelNames,
      registers,
    });
    collectDefaultMetrics({ register: this.registry });
    this.#calls = new Counter(declare("calls_total", "Calls that have ended.", "namespace", "function", "outcome"));
    this.#errorReplies = new Counter(
      declare("error_replies_total", "Requests that were answered with an error.", "reason"),
    );
    this.#latency = new Histogram({
      ...declare("call_seconds", "From a call's acceptance to its end.", "start"),
      buckets: SECONDS,
    });

    const perInvoker = (
      name: string,
      help: string,
      read: (invoker: InvokerView) => Record<string, number>,
    ): Gauge<string> =>
      new Gauge({
        ...declare(name, help, "invoker", "kind"),
        collect() {
          this.reset();
          for (const invoker of cluster().invokers) {
            for (const [kind, value] of Object.entries(read(invoker))) this.set({ invoker: invoker.id, kind }, value);
          }
        },
      });
    perInvoker("clones", "Clones, by what they are doing.", ({ clones }) => clones);
    perInvoker("calls_waiting", "Calls that wait for a clone.", ({ queued }) => ({ queued }));
    perInvoker(
      "memory_bytes",
      "The budget, its use, and the clones' resident memory with and without sharing.",
      ({ memoryMb }) =>
        Object.fromEntries(Object.entries(memoryMb).map(([kind, megabytes]) => [kind, megabytes * MIB])),
    );
  }

  noteCall({ namespace, name, status, failure, startKind, acceptedAt, end }: ActivationRecord): void {
    this.#calls.inc({ namespace, function: name, outcome: failure?.code ?? status });
    if (startKind) this.#latency.observe({ start: startKind }, Math.max(0, end - acceptedAt) / 1000);
  }

  /** Drops the counts of namespaces that have been deleted, so that a new one of the same name starts from nothing. */
  async forgetAllBut(namespaces: string[]): Promise<void> {
    const kept = new Set<unknown>(namespaces);
    const { values } = await this.#calls.get();
    for (const { labels } of values) if (!kept.has(labels.namespace)) this.#calls.remove(labels);
  }

  noteError(reason: string): void {
    this.#errorReplies.inc({ reason });
  }
}

import { type ActivationRecord, MIB } from "@fireworks/core";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "@prometheus-io/client";
import type { ClusterView, InvokerView } from "./cluster/cluster-view.ts";
import { pathOf } from "./entities/schemas.ts";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 900];

/** Of each function, so that the number of series does not grow with every deploy. */
const COUNTED_VERSIONS = 20;

const namespaceIn = (path: string): string => path.slice(0, path.indexOf("/"));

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
  readonly #callSeconds: Counter<string>;
  /** By path, the outcomes that each of a function's versions has counts for. The version that came first is first. */
  readonly #counted = new Map<string, Map<string, Set<string>>>();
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
    const ofVersion = ["namespace", "function", "version"];
    this.#calls = new Counter(declare("calls_total", "Calls that have ended.", ...ofVersion, "outcome"));
    this.#callSeconds = new Counter(declare("calls_seconds_total", "The time that those calls took.", ...ofVersion));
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

  noteCall({ namespace, name, version, status, failure, startKind, acceptedAt, end }: ActivationRecord): void {
    const outcome = failure?.code ?? status;
    const seconds = Math.max(0, end - acceptedAt) / 1000;
    this.#calls.inc({ namespace, function: name, version, outcome });
    this.#callSeconds.inc({ namespace, function: name, version }, seconds);
    if (startKind) this.#latency.observe({ start: startKind }, seconds);

    const path = pathOf({ namespace, name });
    const versions = this.#counted.get(path) ?? new Map<string, Set<string>>();
    this.#counted.set(path, versions.set(version, (versions.get(version) ?? new Set()).add(outcome)));
    if (versions.size > COUNTED_VERSIONS) this.#forget(path, [...versions.keys()].slice(0, 1));
  }

  /** Drops the counts of namespaces that have been deleted, so that a new one of the same name starts from nothing. */
  forgetAllBut(namespaces: string[]): void {
    const kept = new Set(namespaces);
    for (const [path, versions] of this.#counted) {
      if (!kept.has(namespaceIn(path))) this.#forget(path, [...versions.keys()]);
    }
  }

  #forget(path: string, versions: string[]): void {
    const namespace = namespaceIn(path);
    const counted = this.#counted.get(path);
    for (const version of versions) {
      const labels = { namespace, function: path.slice(namespace.length + 1), version };
      for (const outcome of counted?.get(version) ?? []) this.#calls.remove({ ...labels, outcome });
      this.#callSeconds.remove(labels);
      counted?.delete(version);
    }
    if (counted?.size === 0) this.#counted.delete(path);
  }

  noteError(reason: string): void {
    this.#errorReplies.inc({ reason });
  }
}

import { types } from "node:util";
import type { JitReport, Manifest, UserFunction } from "@fireworks/core";
import { type Callable, compileNow, hasRun, isTurbofan } from "./natives.ts";
import { hideRecordingFromCompiler, nativeToString, startRecording, stopRecording } from "./recorder.ts";

const MAX_COMPILED = 200;
const MAX_REPORTED_SKIPS = 200;

interface Candidate extends UserFunction {
  /** The latest closure seen. */
  closure?: Callable;
  ranAtLoad?: boolean;
  attempted?: boolean;
}

/** Collects the user's functions as they are created, and forces TurboFan on those that have run. */
export class Jit {
  readonly #sites: Candidate[][];
  readonly #unreachable: JitReport["skipped"];
  #budgetLeftMs: number | undefined;
  #finalReport: JitReport | undefined;

  constructor({ sites, skipped }: Manifest, enabled: boolean) {
    this.#sites = enabled ? sites : [];
    this.#unreachable = enabled ? skipped : [];
    startRecording(sites.length, (site, value) => {
      for (const candidate of this.#sites[site] ?? []) {
        const closure = pick(value, candidate.member);
        if (isOrdinaryFunction(closure)) candidate.closure = closure;
      }
    });
  }

  noteEndOfLoad(): void {
    for (const candidate of this.#sites.flat()) candidate.ranAtLoad = !!candidate.closure && hasRun(candidate.closure);
  }

  optimize(budgetMs: number): void {
    this.#budgetLeftMs = budgetMs;
    this.#compile();
  }

  /** Compiles again what has lost its code since `optimize`, confirms each tier, and lets go of every closure. */
  finish(): JitReport {
    if (this.#finalReport) return this.#finalReport;
    stopRecording();
    if (this.#budgetLeftMs === undefined) hideRecordingFromCompiler();
    else this.#compile();

    const compiled: string[] = [];
    const skipped = [...this.#unreachable];
    for (const candidate of this.#sites.splice(0).flat()) {
      if (candidate.closure && isTurbofan(candidate.closure)) compiled.push(candidate.name);
      else skipped.push({ name: candidate.name, reason: this.#whyNotCompiled(candidate) });
      delete candidate.closure;
    }
    const unlisted = skipped.splice(MAX_REPORTED_SKIPS).length;
    if (unlisted > 0) skipped.push({ name: `${unlisted} more`, reason: "too many to list" });
    this.#finalReport = { compiled, skipped };
    return this.#finalReport;
  }

  #compile(): void {
    hideRecordingFromCompiler();
    const worth = ({ hasLoop, ranAtLoad }: Candidate): number => (ranAtLoad ? 0 : 1) + (hasLoop ? 2 : 0);
    const chosen = this.#sites
      .flat()
      .filter(({ closure }) => closure && hasRun(closure))
      .sort((a, b) => worth(b) - worth(a))
      .slice(0, MAX_COMPILED);
    const end = performance.now() + (this.#budgetLeftMs ?? 0);
    for (const candidate of chosen) {
      if (performance.now() >= end) break;
      candidate.attempted = true;
      if (!isTurbofan(candidate.closure as Callable)) compileNow(candidate.closure as Callable);
    }
    this.#budgetLeftMs = end - performance.now();
  }

  #whyNotCompiled({ closure, attempted }: Candidate): string {
    if (this.#budgetLeftMs === undefined) return "there was no clean warm-up call";
    if (!closure || !hasRun(closure)) return "no warm-up call reached it";
    if (attempted) return "TurboFan declined it, as it does very long functions";
    return this.#budgetLeftMs <= 0 ? "the time for compiling ran out" : `only ${MAX_COMPILED} functions are compiled`;
  }
}

/** Reads by descriptor, so that no getter runs. */
function pick(value: unknown, member: UserFunction["member"]): unknown {
  if (!member) return value;
  const owner = member.onPrototype ? (value as Callable).prototype : value;
  return Object.getOwnPropertyDescriptor(owner, member.key)?.[member.slot];
}

/** A spread or a repeated key may have put any value where the source shows a function. */
function isOrdinaryFunction(value: unknown): value is Callable {
  if (typeof value !== "function" || types.isProxy(value)) return false;
  return !nativeToString.call(value).endsWith("{ [native code] }");
}

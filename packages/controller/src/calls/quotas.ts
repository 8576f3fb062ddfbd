import { FwError, LIMITS } from "@fireworks/core";
import type { Catalog } from "../catalog.ts";

const MINUTE_MS = 60_000;
const REMEDY = "Try again shortly. `fw namespace set` raises the limit.";

/** Holds each namespace to its grants. */
export class Quotas {
  readonly #catalog: Catalog;
  readonly #requireRoom: () => void;
  readonly #open = new Map<string, number>();
  readonly #thisMinute = new Map<string, number>();
  #minute = 0;

  constructor(catalog: Catalog, requireRoom: () => void) {
    this.#catalog = catalog;
    this.#requireRoom = requireRoom;
  }

  /** Counts a call or a firing, or refuses it. */
  admit(namespace: string, depth: number, rate: "callsPerMinute" | "firesPerMinute"): void {
    this.#requireRoom();
    if (depth > LIMITS.callDepth) throw new FwError("TOO_DEEP", `Calls may nest ${LIMITS.callDepth} deep.`);
    const grants = this.#catalog.grantsOf(namespace);
    if (this.openCalls(namespace) >= grants.concurrent) {
      throw new FwError("OVERLOADED", `The namespace already has ${grants.concurrent} calls open.`, { remedy: REMEDY });
    }
    const minute = Math.floor(Date.now() / MINUTE_MS);
    if (minute !== this.#minute) this.#thisMinute.clear();
    this.#minute = minute;
    const count = this.#thisMinute.get(`${rate}/${namespace}`) ?? 0;
    if (count >= grants[rate]) {
      const what = rate === "callsPerMinute" ? "calls" : "trigger firings";
      throw new FwError("OVERLOADED", `The namespace may make ${grants[rate]} ${what} a minute.`, { remedy: REMEDY });
    }
    this.#thisMinute.set(`${rate}/${namespace}`, count + 1);
  }

  openCalls(namespace: string): number {
    return this.#open.get(namespace) ?? 0;
  }

  noteOpen(namespace: string, change: 1 | -1): void {
    this.#open.set(namespace, this.openCalls(namespace) + change);
  }
}

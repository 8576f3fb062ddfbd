/**
 * Sandboxes that are made ahead, each in its network slot, so that a restore only has to load its snapshot. A standby
 * holds nothing of any function, and serves one guest. It fits every snapshot of its size, so a few are kept for each
 * of the sizes that were restored last.
 */
import { setTimeout as sleep } from "node:timers/promises";
import type { GuestSize } from "@fireworks/core";
import type { Network, Slot } from "@fireworks/network";
import type { Logger } from "pino";
import type { Driver, EmptyVm } from "./driver.ts";
import { Enclosure, type EnclosureContext } from "./enclosure.ts";

/** A deploy restores twice in a row: the base, and then the function's own snapshot. */
const FOR_EACH_SIZE = 2;
/** The builder's, and those of two kinds of function. */
const SIZES_KEPT = 3;
/** Long enough that making one does not compete with the restore that took one, or with that clone's first call. */
const REFILL_DELAY_MS = 500;
/** Most have long finished starting by then. One that is stopped midway goes on when it is taken. */
const REST_AFTER_MS = 1000;

export interface Standby extends AsyncDisposable {
  slot: Slot;
  vm: EmptyVm;
}

export interface StandbysOptions {
  prepare: NonNullable<Driver["prepare"]>;
  network: Network;
  enclosures: EnclosureContext;
  log: Logger;
}

interface Shelf {
  size: GuestSize;
  ready: Standby[];
}

export class Standbys implements AsyncDisposable {
  readonly #options: StandbysOptions;
  /** The one that was asked for last comes first. */
  #shelves: Shelf[] = [];
  readonly #discarding = new Set<Promise<void>>();
  #refill: Promise<void> | undefined;
  #refillTimer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(options: StandbysOptions) {
    this.#options = options;
  }

  /** The caller disposes of it. Whether or not there is one now, some are made for the next time. */
  take(size: GuestSize): Standby | undefined {
    if (this.#isClosed) return undefined;
    const shelf = this.#shelves.find((one) => isSameSize(one.size, size)) ?? { size, ready: [] };
    this.#shelves = [shelf, ...this.#shelves.filter((other) => other !== shelf)];
    this.#clearShelvesFrom(SIZES_KEPT);
    clearTimeout(this.#refillTimer);
    this.#refillTimer = setTimeout(() => this.#startRefill(), REFILL_DELAY_MS);
    return shelf.ready.shift();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#refillTimer);
    this.#clearShelvesFrom(0);
    await this.#refill;
    await Promise.all(this.#discarding);
  }

  #clearShelvesFrom(index: number): void {
    for (const { ready } of this.#shelves.splice(index)) {
      for (const standby of ready.splice(0)) this.#discard(standby);
    }
  }

  #discard(standby: Standby): void {
    const discarded: Promise<void> = Promise.resolve(standby[Symbol.asyncDispose]())
      .catch((err) => this.#options.log.error({ err }, "a standby did not release all that it held"))
      .finally(() => this.#discarding.delete(discarded));
    this.#discarding.add(discarded);
  }

  /** After a failure, as on a full disk, restores make their own sandboxes, and each leads to another try. */
  #startRefill(): void {
    this.#refill ??= this.#fill()
      .catch((err) => this.#options.log.debug({ err }, "could not make a standby"))
      .finally(() => {
        this.#refill = undefined;
      });
  }

  /** The number of turns is fixed, so that standbys which end as they start are not made for ever. */
  async #fill(): Promise<void> {
    for (let turn = 0; turn < SIZES_KEPT * FOR_EACH_SIZE; turn++) {
      const shelf = this.#shelves.find(({ ready }) => ready.length < FOR_EACH_SIZE);
      if (!shelf) return;
      const standby = await this.#make(shelf.size);
      if (this.#shelves.includes(shelf)) this.#keep(standby, shelf);
      else this.#discard(standby);
    }
  }

  async #make(size: GuestSize): Promise<Standby> {
    const { prepare, network, enclosures } = this.#options;
    await using stack = new AsyncDisposableStack();
    const slot = stack.use(await network.buildSlot());
    const enclosure = stack.use(new Enclosure(enclosures, { slot, size, willSnapshot: false }));
    const vm = await prepare(enclosure, size);
    const undo = stack.move();
    return { slot, vm, [Symbol.asyncDispose]: () => undo.disposeAsync() };
  }

  #keep(standby: Standby, { ready }: Shelf): void {
    ready.push(standby);
    standby.vm.ended.then(() => {
      if (!ready.includes(standby)) return;
      ready.splice(ready.indexOf(standby), 1);
      this.#discard(standby);
    });
    void putToRest(standby.vm, () => ready.includes(standby));
  }
}

/** On a busy host it may not have started far enough at the first try. */
async function putToRest(vm: EmptyVm, isKept: () => boolean): Promise<void> {
  for (;;) {
    await sleep(REST_AFTER_MS, undefined, { ref: false });
    if (!isKept()) return;
    const [{ status }] = await Promise.allSettled([vm.rest()]);
    if (status === "fulfilled") return;
  }
}

function isSameSize(one: GuestSize, other: GuestSize): boolean {
  return one.memoryMb === other.memoryMb && one.cpus === other.cpus && one.diskMb === other.diskMb;
}

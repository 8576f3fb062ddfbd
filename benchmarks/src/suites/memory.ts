import { availableParallelism } from "node:os";
import { inParallel } from "@fireworks/core";
import { rehearse } from "@fireworks/sandbox";
import type { Clone } from "@fireworks/snapshotter";
import { callClone } from "../contenders/bare-host.ts";
import type { Deployed } from "../contenders/factors.ts";
import { meanPssMb } from "../measure.ts";

/** As in the paper's factor analysis. */
export const VMS_MEASURED = 10;

/** VMs that are kept alive, to see what they share. */
export class LiveGuests implements AsyncDisposable {
  readonly vms: Clone[] = [];
  readonly #undo = new AsyncDisposableStack();
  readonly #start: () => Promise<Clone>;
  readonly #deployed: Deployed;

  constructor(start: () => Promise<Clone>, deployed: Deployed) {
    this.#start = start;
    this.#deployed = deployed;
  }

  /** Each new VM serves so many calls. With none it rehearses, as a spare does. Returns the mean PSS. */
  async growTo(count: number, calls = 1): Promise<number> {
    await inParallel(count - this.vms.length, availableParallelism(), async () => {
      const vm = this.#undo.use(await this.#start());
      this.vms.push(vm);
      const { name, version, size } = this.#deployed;
      if (calls === 0) {
        await vm.mapPages();
        await rehearse(vm.agent, { name, version, size }, {});
      }
      for (let call = 0; call < calls; call++) await callClone(vm, this.#deployed);
    });
    return meanPssMb(this.vms);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#undo.disposeAsync();
  }
}

export async function pssAmongTen(start: () => Promise<Clone>, deployed: Deployed, calls = 1): Promise<number> {
  await using guests = new LiveGuests(start, deployed);
  return await guests.growTo(VMS_MEASURED, calls);
}

import { z } from "zod";

export const PAGE_BYTES = 4096;
/** Both are the values that FaaSnap's authors found best. */
const GROUP_PAGES = 1024;
const MERGED_GAP_PAGES = 32;
/** In place of a group's number, for a page that an earlier region reads. */
const READ = 0xffff_ffff;

/** Groups in the order in which the guest needs them. Each lists its regions as `first page, page count, ...`. */
export const WorkingSet = z.array(z.array(z.int()));
export type WorkingSet = z.infer<typeof WorkingSet>;

export const bytesOf = (groups: WorkingSet): number =>
  groups.flat().reduce((sum, value, index) => sum + (index % 2) * value * PAGE_BYTES, 0);

/** Learns from successive looks at the page cache which pages a guest touches, and roughly in what order. */
export class WorkingSetRecorder {
  /** From 1. 0 is for a page that has not been seen. */
  readonly #groupOf: Uint32Array;
  #group = 1;
  #pagesInGroup = 0;

  constructor(pages: number) {
    this.#groupOf = new Uint32Array(pages);
  }

  /** `cached` is what mincore gives. Holes count too: a fault on one has the host read the disk around it. */
  note(cached: Uint8Array): void {
    for (let page = 0; page < cached.length; page++) {
      if (!((cached[page] as number) & 1) || this.#groupOf[page]) continue;
      this.#groupOf[page] = this.#group;
      this.#pagesInGroup++;
    }
    if (this.#pagesInGroup < GROUP_PAGES) return;
    this.#group++;
    this.#pagesInGroup = 0;
  }

  /** Leaves out what the host read ahead of the guest's faults, and the guest never came near. */
  keepOnly(isMapped: (page: number) => boolean): void {
    for (let page = 0; page < this.#groupOf.length; page++) if (!isMapped(page)) this.#groupOf[page] = 0;
  }

  /** Near regions of a group are merged, unless that would take in a page of an earlier group, and so read it twice. */
  finish(): WorkingSet {
    const groups: WorkingSet = [];
    const unread = this.#groupOf.slice();
    for (let group = 1; group <= this.#group; group++) {
      const regions: number[] = [];
      for (let first = unread.indexOf(group); first >= 0; ) {
        let end = first + 1;
        for (let page = end; page < unread.length && page - end <= MERGED_GAP_PAGES; page++) {
          if (unread[page] === READ) break;
          if (unread[page] === group) end = page + 1;
        }
        unread.fill(READ, first, end);
        regions.push(first, end - first);
        first = unread.indexOf(group, end);
      }
      if (regions.length > 0) groups.push(regions);
    }
    return groups;
  }
}

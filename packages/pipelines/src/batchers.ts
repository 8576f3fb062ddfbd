/**
 * A batcher decides which frames each call of a stage gets, and hands them over as soon as they are there.
 * A pipespec chooses one for each node, as its `delivery_function`.
 */
import { endOf, join, type StreamEvent, slice } from "./events.ts";

export const BATCHER_NAMES = ["one_to_one", "pair", "ordered_gather", "split"] as const;
export type BatcherName = (typeof BATCHER_NAMES)[number];

/** One call's events, one for each of the stage's inputs. */
export type Batch = StreamEvent[];

export interface Batcher {
  /** Takes an event on one of the stage's inputs, and returns the batches that it completes. */
  accept(input: number, event: StreamEvent): Batch[];
  /** Returns what was held back, once no more events will come. */
  finish(): Batch[];
}

/** Where gathering and splitting cut: at scenes, or every so many frames. With neither, gathering takes all. */
export interface Grouping {
  by?: "scene" | undefined;
  frames?: number | undefined;
}

function pieces(event: StreamEvent, { by, frames }: Grouping): StreamEvent[] {
  const starts = [event.first];
  for (let frame = event.first + 1; frame < endOf(event); frame++) {
    const isCut = by === "scene" ? event.cuts?.includes(frame) : frame - (starts.at(-1) as number) === frames;
    if (isCut) starts.push(frame);
  }
  return starts.map((start, index) => slice(event, start, starts[index + 1] ?? endOf(event)));
}

/** Frame i of one input goes with frame i of the other. The shorter input ends the stream. */
function pair(): Batcher {
  const waiting: [StreamEvent[], StreamEvent[]] = [[], []];
  return {
    accept(input, event) {
      const others = waiting[input === 0 ? 1 : 0];
      waiting[input === 0 ? 0 : 1].push(event);
      return others.flatMap((other) => {
        const from = Math.max(event.first, other.first);
        const to = Math.min(endOf(event), endOf(other));
        if (from >= to) return [];
        const byInput = input === 0 ? [event, other] : [other, event];
        return [byInput.map((one) => slice(one, from, to))];
      });
    },
    finish: () => [],
  };
}

/** Events in the order of the source, as far as they have come without a gap. */
export class InOrder {
  readonly #early = new Map<number, StreamEvent>();
  #next = 0;

  accept(event: StreamEvent): StreamEvent[] {
    this.#early.set(event.first, event);
    const due: StreamEvent[] = [];
    for (let next = this.#early.get(this.#next); next; next = this.#early.get(this.#next)) {
      this.#early.delete(next.first);
      this.#next = endOf(next);
      due.push(next);
    }
    return due;
  }
}

function orderedGather(grouping: Grouping): Batcher {
  const order = new InOrder();
  let open: StreamEvent[] = [];
  return {
    accept(_input, event) {
      const due = order.accept(event);
      if (due.length === 0) return [];
      const groups = pieces(join([...open, ...due]), grouping);
      // The last group is held back unless it is full. A scene is known to be over only when the next has begun.
      const isLastFull = grouping.by !== "scene" && groups.at(-1)?.span === grouping.frames;
      open = isLastFull ? [] : groups.splice(-1);
      return groups.map((group) => [group]);
    },
    finish: () => open.splice(0).map((group) => [group]),
  };
}

export function createBatcher(name: BatcherName, grouping: Grouping): Batcher {
  if (name === "pair") return pair();
  if (name === "ordered_gather") return orderedGather(grouping);
  if (name === "split") {
    return { accept: (_input, event) => pieces(event, grouping).map((piece) => [piece]), finish: () => [] };
  }
  return { accept: (_input, event) => [[event]], finish: () => [] };
}

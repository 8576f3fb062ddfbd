/** Delivery functions decide what a stage's worker gets, and give it as soon as that is there. */
import { endOf, join, type StreamEvent, slice } from "./events.ts";

export const DELIVERY_NAMES = ["one_to_one", "pair", "ordered_gather", "split"] as const;

/** One worker's events, one for each of the stage's inputs. */
export type Delivered = StreamEvent[];

export interface Delivery {
  accept(input: number, event: StreamEvent): Delivered[];
  /** Nothing more will come. */
  finish(): Delivered[];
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
function pair(): Delivery {
  const waiting: [StreamEvent[], StreamEvent[]] = [[], []];
  return {
    accept(input, event) {
      const others = waiting[input === 0 ? 1 : 0];
      waiting[input === 0 ? 0 : 1].push(event);
      return others.flatMap((other) => {
        const [from, to] = [Math.max(event.first, other.first), Math.min(endOf(event), endOf(other))];
        return from < to ? [(input === 0 ? [event, other] : [other, event]).map((one) => slice(one, from, to))] : [];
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

function orderedGather(grouping: Grouping): Delivery {
  const order = new InOrder();
  let open: StreamEvent[] = [];
  return {
    accept(_input, event) {
      const due = order.accept(event);
      if (due.length === 0) return [];
      const groups = pieces(join([...open, ...due]), grouping);
      // A scene is known to be over only when the next has begun.
      open = grouping.by !== "scene" && groups.at(-1)?.span === grouping.frames ? [] : groups.splice(-1);
      return groups.map((group) => [group]);
    },
    finish: () => open.splice(0).map((group) => [group]),
  };
}

export function createDelivery(name: (typeof DELIVERY_NAMES)[number], grouping: Grouping): Delivery {
  if (name === "pair") return pair();
  if (name === "ordered_gather") return orderedGather(grouping);
  const accept: Delivery["accept"] = (_input, event) =>
    (name === "split" ? pieces(event, grouping) : [event]).map((piece) => [piece]);
  return { accept, finish: () => [] };
}

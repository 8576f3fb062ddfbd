import { createDelivery, type Delivered, type Delivery } from "./batchers.ts";
import type { StreamEvent } from "./events.ts";
import type { Pipeline, PipelineNode } from "./spec.ts";

interface Station {
  node: PipelineNode;
  depth: number;
  delivery: Delivery;
  open: number;
  hasAllInput: boolean;
}

export interface FlowOptions {
  runStage(node: PipelineNode, depth: number, events: Delivered): Promise<StreamEvent>;
  onOutput(event: StreamEvent): void;
}

/** Carries events along the streams as each is ready, with no barrier between stages. */
export class Flow {
  /** Resolves when all has flowed through. Rejects at the first task that fails for good. */
  readonly ended: Promise<void>;
  readonly #ending = Promise.withResolvers<void>();
  readonly #stations: Station[];
  readonly #last: string;
  readonly #options: FlowOptions;
  #framesDone = 0;
  #hasAllInput = false;

  constructor({ nodes, last }: Pipeline, options: FlowOptions) {
    this.ended = this.#ending.promise;
    this.#stations = nodes.map((node, depth) => ({
      node,
      depth,
      delivery: createDelivery(node.delivery, node.group),
      open: 0,
      hasAllInput: false,
    }));
    this.#last = last;
    this.#options = options;
  }

  /** Frames of the source, as a mean over the stages. */
  get framesDone(): number {
    return this.#framesDone / this.#stations.length;
  }

  /** `source` is a node's name, or `input_N`. */
  emit(source: string, event: StreamEvent): void {
    if (source === this.#last) this.#options.onOutput(event);
    for (const station of this.#stations) {
      for (const [input, from] of station.node.sources.entries()) {
        if (from === source) this.#deliver(station, station.delivery.accept(input, event));
      }
    }
  }

  endInputs(): void {
    this.#hasAllInput = true;
    this.#passOnEnds();
  }

  #deliver(station: Station, tasks: Delivered[]): void {
    for (const events of tasks) {
      station.open++;
      this.#options
        .runStage(station.node, station.depth, events)
        .then((event) => {
          this.#framesDone += event.span;
          this.emit(station.node.name, event);
          station.open--;
          this.#passOnEnds();
        })
        .catch(this.#ending.reject);
    }
  }

  /** A gather holds its last group back until all that feeds it is over. */
  #passOnEnds(): void {
    if (!this.#hasAllInput) return;
    const isOver = ({ hasAllInput, open }: Station): boolean => hasAllInput && open === 0;
    for (const station of this.#stations) {
      const feeders = this.#stations.filter(({ node }) => station.node.sources.includes(node.name));
      if (station.hasAllInput || !feeders.every(isOver)) continue;
      station.hasAllInput = true;
      this.#deliver(station, station.delivery.finish());
    }
    if (this.#stations.every(isOver)) this.#ending.resolve();
  }
}

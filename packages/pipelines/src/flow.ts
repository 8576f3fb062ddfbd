import { type Batch, type Batcher, createBatcher } from "./batchers.ts";
import type { StreamEvent } from "./events.ts";
import type { Pipeline, PipelineNode } from "./spec.ts";

interface NodeState {
  node: PipelineNode;
  /** Its place in the order of flow. */
  depth: number;
  batcher: Batcher;
  /** How many of its batches have no result yet. */
  running: number;
  hasAllInput: boolean;
}

export interface FlowOptions {
  runStage(node: PipelineNode, depth: number, events: Batch): Promise<StreamEvent>;
  onOutput(event: StreamEvent): void;
}

/** Carries events along the streams as each is ready, with no barrier between stages. */
export class Flow {
  /** Resolves when all has flowed through. Rejects at the first task that fails for good. */
  readonly ended: Promise<void>;
  readonly #ending = Promise.withResolvers<void>();
  readonly #states: NodeState[];
  readonly #last: string;
  readonly #options: FlowOptions;
  #framesDone = 0;
  #hasAllInput = false;

  constructor({ nodes, last }: Pipeline, options: FlowOptions) {
    this.ended = this.#ending.promise;
    this.#states = nodes.map((node, depth) => ({
      node,
      depth,
      batcher: createBatcher(node.delivery, node.group),
      running: 0,
      hasAllInput: false,
    }));
    this.#last = last;
    this.#options = options;
  }

  /** How many frames of the source have been through a stage, as a mean over the stages. */
  get framesDone(): number {
    return this.#framesDone / this.#states.length;
  }

  /** `source` is a node's name, or `input_N`. */
  emit(source: string, event: StreamEvent): void {
    if (source === this.#last) this.#options.onOutput(event);
    for (const state of this.#states) {
      for (const [input, from] of state.node.sources.entries()) {
        if (from === source) this.#runBatches(state, state.batcher.accept(input, event));
      }
    }
  }

  endInputs(): void {
    this.#hasAllInput = true;
    this.#passOnEnds();
  }

  #runBatches(state: NodeState, batches: Batch[]): void {
    for (const events of batches) {
      state.running++;
      this.#options
        .runStage(state.node, state.depth, events)
        .then((event) => {
          this.#framesDone += event.span;
          this.emit(state.node.name, event);
          state.running--;
          this.#passOnEnds();
        })
        .catch(this.#ending.reject);
    }
  }

  /** Tells each batcher when all that feeds it is over, since a gather holds its last group back until then. */
  #passOnEnds(): void {
    if (!this.#hasAllInput) return;
    const isOver = ({ hasAllInput, running }: NodeState): boolean => hasAllInput && running === 0;
    for (const state of this.#states) {
      const feeders = this.#states.filter(({ node }) => state.node.sources.includes(node.name));
      if (state.hasAllInput || !feeders.every(isOver)) continue;
      state.hasAllInput = true;
      this.#runBatches(state, state.batcher.finish());
    }
    if (this.#states.every(isOver)) this.#ending.resolve();
  }
}

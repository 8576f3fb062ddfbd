export const SCHEDULES = ["shortest", "streaming"] as const;

/** Room for a chunk that takes longer than any before it. */
const MARGIN = 1.5;

/** Decides when a chunk of the source may enter the pipeline. Times are ms since the run began, or of the video. */
export class Pace {
  readonly #isStreaming: boolean;
  #playbackFrom: number | undefined;
  #slowestMs = 0;

  constructor(schedule: (typeof SCHEDULES)[number]) {
    this.#isStreaming = schedule === "streaming";
  }

  /** A chunk that entered at `enteredAt` has come out. Playback starts with the first. */
  noteOutput(enteredAt: number, now: number): void {
    this.#playbackFrom ??= now;
    this.#slowestMs = Math.max(this.#slowestMs, now - enteredAt);
  }

  /** Until it is known how long a chunk takes, chunks enter somewhat faster than they will be played. */
  dueAt(videoMs: number): number {
    if (!this.#isStreaming) return 0;
    if (this.#playbackFrom === undefined) return videoMs / MARGIN;
    return this.#playbackFrom + videoMs - MARGIN * this.#slowestMs;
  }

  /**
   * Lower goes first. For the shortest time that is the work with most still to come after it; for streaming, the
   * earliest frames, in their latest stage.
   */
  compare(one: { first: number; depth: number }, other: { first: number; depth: number }): number {
    if (this.#isStreaming) return one.first - other.first || other.depth - one.depth;
    return one.depth - other.depth || one.first - other.first;
  }
}

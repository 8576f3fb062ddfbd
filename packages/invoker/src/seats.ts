/**
 * Decides whether a clone that has calls should get another. A runtime that waits for I/O can take many, but one that
 * computes would only keep them waiting. So a call counts as unconfirmed until its agent says that it waits, or has
 * ended, and a clone may have only a window of such calls. The window starts at one, grows while calls are confirmed
 * quickly, and halves when one is not, as TCP's does.
 */
export class Seats {
  taken = 0;
  /** The clone takes no more calls, and goes when those that it has have ended. */
  isClosed = false;
  readonly #capacity: number;
  #unconfirmed = 0;
  #window = 1;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get free(): number {
    return this.isClosed ? 0 : this.#capacity - this.taken;
  }

  get admitsAnother(): boolean {
    return this.free > 0 && this.#unconfirmed < this.#window;
  }

  take(): void {
    this.taken++;
    this.#unconfirmed++;
  }

  /** The window grows only while it `isHoldingBack` calls, so that light traffic does not open it for a heavy burst. */
  confirm(wasQuick: boolean, isHoldingBack: boolean): void {
    this.#unconfirmed--;
    if (!wasQuick) this.#window = Math.ceil(this.#window / 2);
    else if (isHoldingBack) this.#window = Math.min(this.#capacity, this.#window + 1);
  }

  /** What it has learnt of its calls says little of those that come after a pause. */
  forget(): void {
    this.#window = 1;
  }
}

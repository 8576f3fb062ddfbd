/**
 * Replaces `Math.random`, whose native state cannot be reseeded, with xoshiro128** on `state`.
 * While word 4 of `state` is not 0, a draw first calls `refill`.
 * It uses nothing from outside itself, so that its text can be run in a `vm` context.
 */
export function replaceMathRandom(state: Int32Array, refill?: () => void): void {
  const { imul } = Math;
  const next = (): number => {
    const first = state[0] as number;
    const second = state[1] as number;
    const third = (state[2] as number) ^ first;
    const fourth = (state[3] as number) ^ second;
    state[0] = first ^ fourth;
    state[1] = second ^ third;
    state[2] = third ^ (second << 9);
    state[3] = (fourth << 11) | (fourth >>> 21);
    const scaled = imul(second, 5);
    return imul((scaled << 7) | (scaled >>> 25), 9);
  };
  const random = (): number => {
    if (state[4] !== 0) refill?.();
    return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  };
  Math.random = random;
}

export const STATE_WORDS = 4;
export const STALE_FLAG = 4;

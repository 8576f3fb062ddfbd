import { vi } from "vitest";

/** Repeats a check until it passes, in a unit test. `vi.waitFor` alone gives up after a second, and so fails on a busy machine. */
export const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

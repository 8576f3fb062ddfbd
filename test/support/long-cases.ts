/**
 * Cases that take minutes each, since they emulate guests or install a whole framework. With them `.ci/run` would pass
 * 45 minutes on 2 cores, so they run only with LONG_CASES=on.
 */
export const RUNS_LONG_CASES = process.env.LONG_CASES === "on";

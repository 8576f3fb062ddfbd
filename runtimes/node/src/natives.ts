/**
 * V8's intrinsics. The syntax is allowed only while these few functions are parsed, so it stays an error in user code.
 * Given anything but an ordinary JavaScript function, they kill the process.
 */
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

export type Callable = (...args: never[]) => unknown;

const NOT_YET_PARSED = 1 << 18;

function withFlag<T>(flag: string, work: () => T): T {
  setFlagsFromString(`--${flag}`);
  try {
    return work();
  } finally {
    setFlagsFromString(`--no-${flag}`);
  }
}

function intrinsic<T>(body: string): (target: Callable) => T {
  return withFlag("allow-natives-syntax", () => new Function("f", body) as (target: Callable) => T);
}

const status = intrinsic<number>("return %GetOptimizationStatus(f)");

export const hasRun = (target: Callable): boolean => (status(target) & NOT_YET_PARSED) === 0;
export const isTurbofan = intrinsic<boolean>("return %ActiveTierIsTurbofan(f)");
/** Undefined for a function that is not written in JavaScript. */
export const scriptTextOf = intrinsic<string | undefined>("return %FunctionGetScriptSource(f)");
export const forgetFeedback = intrinsic<void>("%ClearFunctionFeedback(f)");

/**
 * Compiles at once. Waiting for the next call would miss a function that its caller has inlined, and would leave one
 * that is not called again to be compiled during a request.
 */
export const compileNow = intrinsic<void>("%OptimizeFunctionOnNextCall(f); %OptimizeTurbofanEager(f)");

/** Installs what V8 is compiling on other threads, which each clone would otherwise finish for itself. */
export const finishCompiling = intrinsic<void>("%FinalizeOptimization()") as () => void;

/**
 * flags.json turns Sparkplug off, so that a snapshot holds none of its code. That is several times the size of
 * bytecode, and a new clone pays for each page that it touches, and under emulation for each instruction that it meets.
 */
export function enableBaselineCompiler(): void {
  setFlagsFromString("--sparkplug");
}

const collector: (options?: { type: "minor" }) => void = withFlag("expose-gc", () => runInNewContext("gc"));

export function collectGarbage(extent: "young" | "all"): void {
  if (extent === "all") collector();
  else collector({ type: "minor" });
}

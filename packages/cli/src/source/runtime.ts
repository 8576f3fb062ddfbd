import { posix } from "node:path";
import { FwError, type Runtime } from "@fireworks/core";

const MANIFESTS: Record<Runtime, RegExp> = {
  nodejs: /^(?:package\.json|index\.[cm]?[jt]s)$/i,
  python: /^(?:requirements\.txt|pyproject\.toml|Pipfile|manage\.py|__main__\.py|lambda_function\.py)$/i,
};
const NOT_THE_FUNCTION = /(?:^|\/)(?:node_modules|__MACOSX|virtualenv)\//;

export function runtimeOfFile(path: string): Runtime | undefined {
  if (/\.(?:[cm]?[jt]s|[jt]sx)$/i.test(path)) return "nodejs";
  return /\.py$/i.test(path) ? "python" : undefined;
}

/** Judges a folder or a zip by the files nearest its top. Where both languages meet there, the manifest decides. */
export function runtimeOfTree(paths: string[], what: string): Runtime {
  const clues = paths
    .filter((path) => !NOT_THE_FUNCTION.test(path))
    .map((path) => {
      const manifest = (["nodejs", "python"] as const).find((runtime) => MANIFESTS[runtime].test(posix.basename(path)));
      return { depth: posix.normalize(path).split("/").length, manifest, runtime: manifest ?? runtimeOfFile(path) };
    })
    .filter(({ runtime }) => runtime);
  const top = clues.reduce((least, { depth }) => Math.min(least, depth), Number.POSITIVE_INFINITY);
  const nearest = clues.filter(({ depth }) => depth === top);
  const deciding = nearest.some(({ manifest }) => manifest) ? nearest.filter(({ manifest }) => manifest) : nearest;
  const [runtime, other] = new Set(deciding.map((clue) => clue.runtime));
  if (!runtime) {
    throw new FwError("NO_ENTRY", `${what} holds no JavaScript, TypeScript or Python.`, { remedy: "Check the path." });
  }
  // A Django site's package.json is for its assets.
  if (other && paths.includes("manage.py")) return "python";
  if (other) {
    throw new FwError("NO_ENTRY", `${what} holds both Node.js and Python code.`, {
      remedy: "Choose with --runtime nodejs or --runtime python, or name the file with --entry.",
    });
  }
  return runtime;
}

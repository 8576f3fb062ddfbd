/** Lambda's variables must be set before a function loads, and its style shows only afterwards. So it is guessed. */
import type { BundleEntry, Runtime } from "@fireworks/core";
import { FunctionFolder } from "./function-folder.ts";

const NOT_LAMBDAS = /(?:^|[.:])(?:main|app|application|create_app|server|fastify|fetch)$/;

/** One of Python's that has no default. Its annotation may have commas in brackets, as `dict[str, int]` has. */
const PARAMETER = String.raw`\s*\w[^,)=[\]]*(?:\[[^)=]*\][^,)=[\]]*)?`;

/** The first that is found in the entry's text decides. An entry with none has one function, under any name. */
const SIGNS: Record<Runtime, [sign: RegExp, isLambda: boolean][]> = {
  python: [
    [new RegExp(String.raw`^(?:async )?def main\(${PARAMETER},${PARAMETER}\)`, "m"), true],
    [/^(?:async )?def main\(\s*[\w*]|^main\s*=/m, false],
    [/^(?:(?:async )?def |from .* import .*\b)?(?:lambda_)?handler\b/m, true],
    [/^(?:(?:async )?def |from .* import .*\b)?(?:main|app|application|create_app)\b/m, false],
  ],
  nodejs: [
    [/\bexports\.main\b|\bexport (?:default )?(?:async )?(?:function\*?|const|let) main\b/, false],
    [/\bexports?\b[^;\n]{0,80}\b(?:lambda_)?handler\b/, true],
    [/\bmain\b|\.listen\(|\bserve\(|\b(?:exports =|export default) (?:app|server|\{\s*(?:async )?fetch)\b/, false],
  ],
};

export function looksLikeLambda(runtime: Runtime, root: string, { file, handler, server }: BundleEntry): boolean {
  if (server) return false;
  if (handler) return !NOT_LAMBDAS.test(handler);
  const text = new FunctionFolder(root).read(file) ?? "";
  return SIGNS[runtime].find(([sign]) => sign.test(text))?.[1] ?? true;
}

/** The `fireworks` module that user code imports. */
import { job } from "./job.ts";

type Hook = () => unknown;

export const HOOK_NAMES = { "before-snapshot": "beforeSnapshot", "after-restore": "afterRestore" } as const;
export type Phase = keyof typeof HOOK_NAMES;

export const hooks: Record<Phase, Hook[]> = { "before-snapshot": [], "after-restore": [] };

const API_KEY = "fireworks.hooks";

export const HOOKS_SOURCE = [...Object.values(HOOK_NAMES), "job"]
  .map((name) => `exports.${name} = globalThis[Symbol.for("${API_KEY}")].${name};`)
  .join("\n");

export function installHooks(): void {
  const registrar = (phase: Phase) => (hook: Hook) => {
    if (typeof hook !== "function") throw new TypeError(`${HOOK_NAMES[phase]} takes a function.`);
    hooks[phase].push(hook);
    return hook;
  };
  const api = { beforeSnapshot: registrar("before-snapshot"), afterRestore: registrar("after-restore"), job };
  Object.defineProperty(globalThis, Symbol.for(API_KEY), { value: api });
}

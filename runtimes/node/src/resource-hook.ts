import { type AsyncHook, createHook } from "node:async_hooks";

/** Tells of each timer, request or other resource that Node makes, until the result is disabled. */
export function onNewResource(listener: (type: string, resource: object) => void): AsyncHook {
  const callbacks = {
    init: (_id: number, type: string, _triggerId: number, resource: object) => listener(type, resource),
    // Promise hooks would slow every `await`.
    trackPromises: false,
  };
  return createHook(callbacks).enable();
}

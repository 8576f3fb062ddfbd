export type * from "./contract.ts";
export { startInvoker } from "./invoker.ts";

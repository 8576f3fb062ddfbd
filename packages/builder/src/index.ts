export { Builder, type BuiltCode } from "./builder.ts";
export type { BuilderHost } from "./host.ts";
export { explainMissingLibrary, refuseMissingLibrary } from "./missing-library.ts";

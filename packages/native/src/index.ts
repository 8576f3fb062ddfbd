export * from "./addon.ts";
export * from "./build-once.ts";
export * from "./file-lock.ts";
export * from "./files.ts";
export * from "./process-identity.ts";
export * from "./python-bytecode.ts";
export * from "./rootless.ts";
export * from "./run.ts";

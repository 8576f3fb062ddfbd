export { diagnose } from "./doctor.ts";
export { ensureBuildRoot } from "./guest-root.ts";
export { setUpHost } from "./set-up.ts";
export { ensurePython } from "./toolchain.ts";

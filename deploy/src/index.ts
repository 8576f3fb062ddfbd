export { diagnose } from "./doctor/diagnose.ts";
export { ensureBuildRoot } from "./guest-root.ts";
export { ensureGVisor } from "./gvisor.ts";
export { ensureLayer } from "./layers.ts";
export { ServiceUnit } from "./service-unit.ts";
export { startServices, stopServices } from "./services/services.ts";
export { setUpHost } from "./set-up.ts";
export { ensurePython } from "./toolchain.ts";
export { removeSetUp } from "./uninstall.ts";

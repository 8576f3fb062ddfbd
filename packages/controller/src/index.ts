export type { ActionBody, DeployOptions } from "./action-definition.ts";
export type { ActionView, DeployEvent, VersionView } from "./api/action-view.ts";
export type { ActivationView } from "./api/activation-view.ts";
export type { BurstView } from "./api/bursts.ts";
export type { TenantView } from "./api/tenants.ts";
export type { ClonesView, ClusterView } from "./cluster/cluster-view.ts";
export * from "./controller.ts";

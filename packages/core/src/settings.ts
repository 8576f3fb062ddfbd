import { homedir, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { anyCase, ClusterVariables, clusterSettings } from "./cluster-settings.ts";
import { FwError } from "./errors.ts";
import { LimitVariables, limitSettings } from "./limit-settings.ts";
import { MIB } from "./limits.ts";

const count = z.coerce.number().int().min(0);

export const VmmName = z.enum(["firecracker", "qemu", "gvisor", "process"]);
export type VmmName = z.infer<typeof VmmName>;

/** From the strongest boundary to the weakest. */
export const Acceleration = z.enum(["kvm", "native", "emulated", "none"]);
export type Acceleration = z.infer<typeof Acceleration>;

/** It may be written as its wildcard record is. */
const Domain = z
  .string()
  .transform((name) => name.replace(/^\*?\.|\.$/g, ""))
  .pipe(z.hostname("must be a host name, such as fn.example.com"));
const ProxyAddress = z.union(
  [z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()],
  "must be addresses or CIDR ranges, with commas between them",
);

const HOST_MEMORY_SHARE = 0.75;

export const Settings = z
  .object({
    FW_HOME: z.string().optional(),
    FW_CACHE: z.string().optional(),
    XDG_STATE_HOME: z.string().default(join(homedir(), ".local/state")),
    XDG_CACHE_HOME: z.string().default(join(homedir(), ".cache")),
    FW_HOST: z.string().default("127.0.0.1"),
    FW_PORT: count.max(65_535).default(3233),
    FW_VMM: anyCase(VmmName).optional(),
    FW_FIRECRACKER: z.string().optional(),
    FW_FIRECRACKER_RELEASES: z.url({ protocol: /^https?$/ }).optional(),
    FW_RUNSC: z.string().optional(),
    FW_CGROUPS: anyCase(z.enum(["root", "delegated"])).default("root"),
    FW_TRUST_TENANTS: anyCase(z.enum(["on", "off"])).default("off"),
    FW_EGRESS: anyCase(z.enum(["public", "off"])).default("public"),
    FW_SNAPSHOTS: anyCase(z.enum(["on", "os", "off"])).default("on"),
    FW_SNAPSHOT_QUOTA_MB: count.min(1).default(32_768),
    FW_REGENERATE_HOURS: z.coerce.number().min(0.1).max(1_000_000).default(168),
    FW_BLOCKING_SECONDS: z.coerce.number().positive().max(3600).default(60),
    FW_MEMORY_MB: count.min(1).default(Math.floor((totalmem() / MIB) * HOST_MEMORY_SHARE)),
    FW_IDLE_SECONDS: z.coerce.number().positive().max(86_400).default(600),
    FW_LOG_LEVEL: anyCase(z.enum(["debug", "info", "warn", "error", "silent"])).default("info"),
    FW_URL: z.url().optional(),
    FW_KEY: z.string().optional(),
    FW_TLS_CERT: z.string().optional(),
    FW_TLS_KEY: z.string().optional(),
    FW_TLS_NAME: z.hostname().optional(),
    FW_DOMAIN: anyCase(Domain).default("localhost"),
    FW_TRUSTED_PROXIES: z
      .string()
      .transform((list) => list.split(",").map((address) => address.trim()))
      .pipe(z.array(ProxyAddress))
      .default([]),
    ...LimitVariables,
    ...ClusterVariables.shape,
  })
  .refine((env) => !env.FW_TLS_CERT === !env.FW_TLS_KEY, { path: ["FW_TLS_KEY"], error: "and FW_TLS_CERT go together" })
  .transform((env) => ({
    home: resolve(env.FW_HOME ?? join(env.XDG_STATE_HOME, "fw")),
    cache: resolve(env.FW_CACHE ?? join(env.XDG_CACHE_HOME, "fw")),
    host: env.FW_HOST,
    port: env.FW_PORT,
    vmm: env.FW_VMM,
    firecracker: env.FW_FIRECRACKER,
    firecrackerReleases: env.FW_FIRECRACKER_RELEASES,
    runsc: env.FW_RUNSC,
    cgroups: env.FW_CGROUPS,
    trustsTenants: env.FW_TRUST_TENANTS === "on",
    egress: env.FW_EGRESS,
    snapshots: env.FW_SNAPSHOTS,
    snapshotQuotaMb: env.FW_SNAPSHOT_QUOTA_MB,
    regenerateMs: Math.round(env.FW_REGENERATE_HOURS * 3_600_000),
    blockingMs: env.FW_BLOCKING_SECONDS * 1000,
    memoryBudgetMb: env.FW_MEMORY_MB,
    idleMs: env.FW_IDLE_SECONDS * 1000,
    logLevel: env.FW_LOG_LEVEL,
    remoteUrl: env.FW_URL,
    remoteKey: env.FW_KEY,
    tls:
      env.FW_TLS_CERT && env.FW_TLS_KEY
        ? { cert: resolve(env.FW_TLS_CERT), key: resolve(env.FW_TLS_KEY), name: env.FW_TLS_NAME }
        : undefined,
    domain: env.FW_DOMAIN,
    trustedProxies: env.FW_TRUSTED_PROXIES,
    limits: limitSettings(env),
    ...clusterSettings(env),
  }));
export type Settings = z.infer<typeof Settings>;

/** An empty variable counts as unset. */
export function parseSettings(env: Record<string, string | undefined>): Settings {
  const parsed = Settings.safeParse(Object.fromEntries(Object.entries(env).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${path[0]?.toString()}: ${message}`);
  throw new FwError("BAD_SETTING", faults.join("; "));
}

/** The settings that a daemon could not take from the environment as it is, since it starts in another folder. */
export function variablesFor(settings: Settings): NodeJS.ProcessEnv {
  const { home, cache, firecracker, runsc, host, port, vmm, egress, tls, kafka } = settings;
  const absolute = (path: string | undefined): string | undefined => path && resolve(path);
  // A bare name is looked up on PATH.
  const program = (path: string | undefined): string | undefined => (path?.includes("/") ? resolve(path) : path);
  return {
    FW_HOME: home,
    FW_CACHE: cache,
    FW_HOST: host,
    FW_PORT: String(port),
    FW_VMM: vmm,
    FW_EGRESS: egress,
    FW_FIRECRACKER: program(firecracker),
    FW_RUNSC: program(runsc),
    FW_TLS_CERT: tls?.cert,
    FW_TLS_KEY: tls?.key,
    FW_KAFKA_CA: absolute(kafka?.tls?.ca),
    FW_KAFKA_CERT: absolute(kafka?.tls?.cert),
    FW_KAFKA_KEY: absolute(kafka?.tls?.key),
  };
}

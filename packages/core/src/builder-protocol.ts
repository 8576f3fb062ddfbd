/**
 * What the host and the builder say to each other. The builder is an agent like the runtimes' (agent-protocol.ts): it
 * is prepared, parked and restored in the same way. It then gets `order`s, and answers each with `built`. Both have
 * JSON as their body. Files travel apart from these, through the build's gateway (packages/builder/src/gateway.ts).
 */
import { z } from "zod";
import { Bundle, BundleLayer } from "./bundle.ts";
import { Failure } from "./errors.ts";
import type { FunctionVersion } from "./function-version.ts";

/** Addresses that a build fetches through the platform. */
export interface RegistryRoute {
  prefix: string;
  /** Whether the host answers it from another address, to which a build's own token would mean nothing. */
  isMirrored: boolean;
}

/** Where a build works, and with what. */
export interface Workplace {
  /** An empty folder, which becomes the function's. In a guest it has the path that clones will see. */
  root: string;
  scratch: string;
  gatewayUrl: string;
  isGuest: boolean;
  /** Absent in a machine that cannot install or run anything. */
  tools: { uv: string; registries: RegistryRoute[] } | undefined;
  maxSourceBytes: number;
}

export type BuildSubject = Pick<FunctionVersion, "runtime" | "code" | "handler" | "jit" | "env" | "build">;

export type BuildOrder = {
  place: Workplace;
  version: BuildSubject;
} /** Puts the version's system packages into `SYSTEM_FOLDER`, under `system` in the scratch folder. */ & (
  | { step: "add-system" }
  /** Turns the source into a bundle, and annotates that. */
  | { step: "build"; secrets: Record<string, string> }
  /** Annotates a bundle that was built earlier. */
  | { step: "annotate"; bundle: Bundle }
);

/** What a host needs, beside the bundle, to load a function. It is made anew for each snapshot, and never stored. */
export const Annotated = z.object({
  /** The annotator's output. */
  layer: BundleLayer,
  /** Whether the function itself imports the guest's Numba, so that a base that has it loaded saves time. */
  needsNumba: z.boolean(),
  /** A guess from the source, since only loading it tells for certain. */
  looksLikeLambda: z.boolean(),
  warnings: z.array(z.string()).max(100),
});
export type Annotated = z.infer<typeof Annotated>;

/** A build runs a tenant's code, so it cannot blame the platform. */
export const BUILD_FAILURES = [
  "BAD_ARCHIVE",
  "BAD_SOURCE",
  "NO_ENTRY",
  "TOO_LARGE",
  "DEPENDENCIES_FAILED",
  "BUILD_FAILED",
] as const;

export const BuildOutcome = z.discriminatedUnion("outcome", [
  z.object({ outcome: z.literal("system-added"), layer: BundleLayer }),
  z.object({ outcome: z.literal("ready"), bundle: Bundle, annotated: Annotated }),
  /** It has something to install or to run, and must start again in a machine that has the tools. */
  z.object({ outcome: z.literal("needs-tools") }),
  z.object({ outcome: z.literal("failed"), failure: Failure.extend({ code: z.enum(BUILD_FAILURES) }) }),
]);
export type BuildOutcome = z.infer<typeof BuildOutcome>;

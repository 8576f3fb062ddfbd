/**
 * A bundle is what a version was built into, once: its code, dependencies and system packages, exactly as they were
 * resolved. It is the user's data, and holds nothing that is particular to one release of the platform.
 */
import { z } from "zod";

export const Sha256 = z.string().regex(/^[0-9a-f]{64}$/);

/** A tar archive, compressed with zstd, of some of the files of a function's folder. */
export const BundleLayer = z.object({
  kind: z.enum(["system", "dependencies", "code"]),
  sha256: Sha256,
  bytes: z.int(),
  /** A digest of all that the install was shown. A later build that would show it the same takes this layer. */
  key: Sha256.optional(),
});
export type BundleLayer = z.infer<typeof BundleLayer>;

/** How a bundle is started. Paths are relative to its root. */
export const BundleEntry = z.object({
  file: z.string(),
  handler: z.string().optional(),
  /** The working directory, where that is not the root: the function's own package in a workspace. */
  workFolder: z.string().optional(),
  /** For a program that is known to start a web server: what its start script gives it. */
  server: z.object({ arguments: z.array(z.string()), variables: z.record(z.string(), z.string()) }).optional(),
});
export type BundleEntry = z.infer<typeof BundleEntry>;

export const Bundle = z.object({
  /** They are unpacked in this order, and a later one's file replaces an earlier one's. */
  layers: z.array(BundleLayer).max(8),
  entry: BundleEntry,
  warnings: z.array(z.string()).max(100),
});
export type Bundle = z.infer<typeof Bundle>;

/** A backup is gzipped JSON, an entry to a line: `begin`, the data in the order in which it loads, and `end`. */
import { ActivationRecord, Bundle } from "@fireworks/core";
import { z } from "zod";
import { Entity, Release } from "../records.ts";

export const BACKUP_FORMAT = 2;

export const Begin = z.object({ kind: z.literal("begin"), format: z.int(), keyProof: z.string() });

export const Entry = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("namespace"), name: z.string(), sealedKey: z.base64() }),
  z.object({ kind: z.literal("secret"), namespace: z.string(), name: z.string(), sealed: z.base64(), at: z.int() }),
  /** A source or a layer is any number of parts, and then `code`, which has the rest of it. */
  z.object({ kind: z.literal("code-part"), base64: z.string() }),
  z.object({ kind: z.literal("code"), base64: z.string() }),
  z.object({ kind: z.literal("bundle"), versionId: z.uuid(), bundle: Bundle }),
  /** A version that is kept, whether or not it has ever been live. Format 1 has none of these. */
  z.object({ kind: z.literal("version"), release: Release }),
  /** One move of a function's live pointer. Replaying them gives its history. */
  z.object({ kind: z.literal("release"), release: Release, at: z.int() }),
  z.object({ kind: z.literal("entity"), entity: Entity }),
  z.object({ kind: z.literal("cursor"), name: z.string(), text: z.string() }),
  z.object({ kind: z.literal("activation"), record: ActivationRecord }),
  z.object({ kind: z.literal("end") }),
]);
export type Entry = z.infer<typeof Entry>;

export type Counts = Partial<Record<Entry["kind"], number>>;

import type { BuiltCode } from "@fireworks/builder";
import type { BuildReport, BuildStages, FunctionVersion, StartKind } from "@fireworks/core";
import type { Network } from "@fireworks/network";
import type { JobPlacement, Machine, Sandbox } from "@fireworks/sandbox";
import type { Lessons } from "./profiles.ts";

/** A machine whose function is loaded, and ready for a call. */
export type Clone = Pick<
  Machine,
  | "agent"
  | "logs"
  | "inbox"
  | "pid"
  | "timing"
  | "address"
  | "actFor"
  | "connect"
  | "exhaustion"
  | "mapPages"
  | typeof Symbol.asyncDispose
>;

/** What a version's clones are made from. */
export interface Template {
  readonly report: BuildReport;
  /** `secrets` are for the after-restore hooks, and for a load that runs in the clone. */
  clone(secrets: Record<string, string>, placement?: JobPlacement): Promise<Clone>;
  /** Only a snapshot has it. */
  readonly upkeep?: {
    noteUse(): void;
    /** The disk quota, or a newer snapshot, has taken its place. */
    isEvicted(): boolean;
    /** Its base has been succeeded by one with another address layout. It still works. */
    isExpired(): boolean;
    lessons: Lessons;
  };
}

export interface TemplateRequest {
  version: FunctionVersion;
  /** The present values of all its secrets. They reach only machines of which no snapshot is taken. */
  secrets: Record<string, string>;
  /** Those that the user has asked to have from the load on, and so in the snapshot. */
  loadSecrets: Record<string, string>;
  /** Those of the version's allow rules that stand at this moment. */
  allow(): string[];
  /** What the clones of its earlier snapshots have learnt from live calls. */
  lessons?: Lessons;
  /** Is given the new template before it takes the old one's place. If it throws, the old one stays. */
  approve?(template: Template): Promise<void>;
  /** Ends the making of the template, and the machines that it runs. */
  signal: AbortSignal;
}

/** Makes and keeps the templates of one host. */
export interface Templates {
  readonly sandbox: Pick<Sandbox, "name" | "accel" | "isBoundary" | "overheadMb">;
  /** What a call that waited for a new clone is recorded as. */
  readonly startKind: Extract<StartKind, "snapshot" | "cold">;
  /** Absent where clones cannot be placed in a job. */
  readonly network?: Network;
  /** Whether to make the version's template before any call needs it. */
  isWorthPreparing(versionId: string): boolean;
  /** Whether a template of the version is on the disk. It may yet prove stale or damaged. */
  has(versionId: string): boolean;
  /** Checks the version's template. Returns nothing if it is missing, stale or damaged, and logs why. */
  find(request: TemplateRequest): Promise<Template | undefined>;
  /** Makes the version's template, in place of any that it has. It may take the files of `code`. */
  make(request: TemplateRequest, code: BuiltCode, stages: BuildStages): Promise<Template>;
  /** Deletes the templates of the versions that `unwanted` picks. Their running clones are not affected. */
  remove(unwanted: (versionId: string) => boolean): Promise<void>;
}

import type { Acceleration, BuildReport, Caller, FunctionVersion, Timing, VmmName } from "@fireworks/core";
import type { Agent, InitLink } from "@fireworks/microvm";
import type { Berth, Network } from "@fireworks/network";
import type { LogBuffer } from "./log-buffer.ts";

/** Told when a stage begins and, with its time, when it ends. */
export type Progress = (stage: string, ms?: number) => void;

/** A loaded function that is ready for a call. */
export interface Clone extends AsyncDisposable {
  readonly agent: Agent;
  readonly logs: LogBuffer;
  /** The version whose calls it may be given, as its MMDS identity says. */
  readonly inbox: string;
  /** The VMM's, or the process's. */
  readonly pid: number;
  readonly timing: Pick<Timing, "network" | "restore" | "wake">;
  /** Absent in the process sandbox, which has no limits to meet. */
  readonly init?: Pick<InitLink, "exhaustion">;
  /** Absent in the process sandbox, whose requests reach the API unmarked. */
  readonly slot?: { caller: Caller | undefined };
}

/** For a member of a job: its place in the job's network, and what its MMDS holds beside its identity. */
export interface JobPlacement {
  berth: Berth;
  metadata: object;
}

/** What a version's clones are made from. */
export interface Template {
  readonly report: BuildReport;
  /** `secrets` are for the after-restore hooks. */
  clone(secrets: Record<string, string>, placement?: JobPlacement): Promise<Clone>;
  /** Only a snapshot has it. */
  readonly upkeep?: {
    noteUse(): void;
    /** The disk quota, or a newer snapshot, has taken its place. */
    isEvicted(): boolean;
    /** Its base has been succeeded by one with another address layout. It still works. */
    isExpired(): boolean;
  };
}

export interface TemplateRequest {
  version: FunctionVersion;
  getCode(): Promise<Buffer>;
  /** The values of the secrets that are seen from load on. */
  loadSecrets: Record<string, string>;
  /** Those of the version's allow rules that stand at this moment. */
  allow(): string[];
  progress: Progress;
  /** Builds it anew, even if there is one. */
  isRenewal?: boolean;
  /** Ends the build at its next step. */
  signal: AbortSignal;
}

export interface Sandbox {
  readonly vmm: VmmName;
  readonly accel: Acceleration;
  /** What a clone takes beyond its guest's memory. */
  readonly overheadMb: number;
  /** Absent where clones cannot be placed in a job. */
  readonly network?: Network;
  /** The platform's API, as a function reaches it. */
  apiHost(): string;
  /** Whether to make the version's template before any call needs it. */
  isWorthPreparing(versionId: string): boolean;
  /** Finds the version's template, or builds it if it is missing, stale or damaged. */
  prepare(request: TemplateRequest): Promise<Template>;
  /** Deletes the templates of the versions that `unwanted` picks. Their running clones are not affected. */
  remove(unwanted: (versionId: string) => boolean): Promise<void>;
}

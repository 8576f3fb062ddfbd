/**
 * The seam between the platform and its sandboxes. A `Sandbox` is one way to run code on this host, and a `Machine`
 * is one running instance of it. Loading, warm-up and compiling are written above this, once for all of them, and
 * ask what a sandbox can do, never what it is called.
 */
import type { Socket } from "node:net";
import type { Acceleration, AllowRule, Caller, FwError, GuestSize, Timing, VmmName } from "@fireworks/core";
import type { Addon } from "@fireworks/native";
import type { Network, NetworkAttachment } from "@fireworks/network";
import type { Agent } from "./agent/agent.ts";
import type { AgentKind } from "./agent/command.ts";
import type { LogBuffer } from "./agent/log-buffer.ts";

/** The files of a snapshot's folder. All have the first two. */
export const SNAPSHOT_FILES = {
  memory: "memory",
  state: "state",
  /** gVisor's list of where each page of `memory` belongs. */
  memoryIndex: "memory-index",
  /** A microVM's scratch drive. */
  scratch: "scratch.img",
  /** REAP's working set. */
  pages: "pages",
} as const;

/** For a member of a job: its place in the job's network, and what its MMDS holds beside its identity. */
export interface JobPlacement {
  attachment: NetworkAttachment;
  metadata: object;
}

export interface MachinePlan {
  size: GuestSize;
  allow: AllowRule[];
  /** A folder that `packCode` has filled. It may differ from the snapshot's, if that machine had mounted no code. */
  code: string;
  /** The version whose calls the machine may be given; none for one that takes no calls. */
  inbox?: string;
  /**
   * Whether `checkpoint` will be called. If so, a microVM gets a memory file of its own. If not, it shares the pages
   * that it has not written with the other clones of its snapshot.
   */
  willCheckpoint?: boolean;
  /** In place of the usual root, for a launch. */
  rootDrive?: string;
  /** Cuts it off from the network before it runs. */
  isSealed?: boolean;
  /** In place of a network of its own. The job's network has the allow rules. */
  placement?: JobPlacement | undefined;
  /** Released when the machine has gone, or has failed to start. */
  heldForLife?: AsyncDisposable;
  /** Kills the machine, which fails whatever waits on it. */
  signal?: AbortSignal;
}

/** What `checkpoint` tells of the machine that it saved. `restore` needs it back. */
export interface SavedState {
  /** Whether it has an agent to wake. */
  hasAgent: boolean;
  /** Whether the user's threads or processes were stopped, and must be let go once the agent has reseeded. */
  hasFrozenTasks: boolean;
}

export interface Checkpoint extends SavedState {
  folder: string;
  /**
   * Restores through userfaultfd, on a sandbox that has it, with the snapshot's `pages` installed first. With
   * `onFaults` none are, and it is told the number of each page that faults, as a stream of little-endian u32s.
   */
  userfault?: { onFaults?(chunk: Buffer): void } | undefined;
}

/** Disposing ends every process of it, and releases all that it holds. */
export interface Machine extends AsyncDisposable {
  readonly agent: Agent;
  readonly logs: LogBuffer;
  /** The version whose calls it may be given, as its MMDS identity says. */
  readonly inbox: string;
  /** Its first process on the host. Any others descend from that one. */
  readonly pid: number;
  /** Where a server in it must listen for the host to reach it. */
  readonly address: string;
  readonly timing: Pick<Timing, "network" | "restore" | "wake">;

  /** Returns when the agent is ready for requests. */
  startAgent(kind: AgentKind): Promise<void>;
  /** Returns the path at which the machine sees its code. */
  mountCode(): Promise<string>;
  /** Marks its requests to the platform's API as this call's, until the result is disposed. */
  actFor(caller: Caller): Disposable;
  /** Opens a connection to a port of its `address`. */
  connect(port: number): Socket;
  /** What the function has used up, if anything. */
  exhaustion(): Promise<FwError | undefined>;
  /** Pays now for the page faults that its first call would meet, where that costs little memory. */
  mapPages(): Promise<void>;

  // The rest needs a sandbox that has `guests`.

  /** Lays the `usr` and `etc` of one of its own folders over the root's. `mountCode` does so for a function's. */
  mountSystem(folder: string): Promise<void>;
  /** Cuts it off from everything, open connections included. */
  seal(): Promise<void>;
  unseal(): Promise<void>;
  /** How many packets it has tried to send through the seal. */
  sealedAttempts(): Promise<number>;
  /** Whether any process runs beside the agent, even one that has left its parent. */
  hasChildProcesses(): Promise<boolean>;
  /** A checksum of all the files that the function has written. Undefined if some could not be read. */
  sumFiles(): Promise<string | undefined>;
  /** Writes `SNAPSHOT_FILES` into the folder. The agent, if any, must have parked. The machine never runs again. */
  checkpoint(folder: string): Promise<SavedState>;
}

/** How a restore gets at a snapshot's memory. */
export interface Paging {
  /** `copied`: it reads all of it first. `mapped`: each page as it is touched, so that clones share them. */
  memory: "copied" | "mapped";
  /** Whether a fault has the host read and map megabytes around it. */
  faultsInHugePages: boolean;
  hasUserfault: boolean;
}

/** What a sandbox offers if its machines are guests: each has a kernel, a root and a network of its own. */
export interface GuestSupport {
  /** All that must be the same for a snapshot to restore, by the names that a log line gives them. */
  readonly fingerprint: Record<string, string>;
  readonly paging: Paging;
  readonly network: Network;
  readonly addon: Addon;
  /** Returns when the agent, if there is one, has reseeded. */
  restore(checkpoint: Checkpoint, plan: MachinePlan): Promise<Machine>;
}

/** Dispose every machine first. */
export interface Sandbox extends AsyncDisposable {
  readonly name: VmmName;
  readonly accel: Acceleration;
  /** Whether code in a machine is kept from the host and from other machines, even if it means harm. */
  readonly isBoundary: boolean;
  /** The memory that a machine may take beyond its size. */
  readonly overheadMb: number;
  /** Absent for plain processes. */
  readonly guests: GuestSupport | undefined;
  /** The platform's API, as a function reaches it. */
  apiHost(): string;
  /**
   * Puts the files of `root` into `folder`, in the form that machines mount. `root` may be gone afterwards. Returns,
   * for each file that it has padded, how many bytes count.
   */
  packCode(root: string, folder: string): Promise<Record<string, number>>;
  /** Returns a machine with no agent yet. */
  launch(plan: MachinePlan): Promise<Machine>;
}

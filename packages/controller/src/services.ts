import type { InvokerReport, Limits } from "@fireworks/core";
import type { ObjectFolder } from "@fireworks/pipelines/server";
import type { Store } from "@fireworks/store";
import type { Switchboard } from "@fireworks/streams";
import type { ActionCode } from "./action-code.ts";
import type { TriggerServices } from "./calls/triggers.ts";
import type { Changes } from "./changes.ts";
import type { ClonesView } from "./cluster/cluster-view.ts";
import type { JobLink } from "./cluster/job-link.ts";
import type { Deployer } from "./deployer.ts";
import type { BuiltIns } from "./feeds/built-ins.ts";
import type { Keyring } from "./keyring.ts";
import type { Metrics } from "./metrics.ts";

/** What the routes work with. */
export interface Services extends TriggerServices {
  limits: Limits;
  store: Store;
  keyring: Keyring;
  changes: Changes;
  deployer: Deployer;
  code: ActionCode;
  builtIns: BuiltIns;
  /** How long a blocking call is waited for, before the reply is a 202. */
  blockingMs: number;
  /** How far a record's write may trail its reply. */
  recordLagMs: number;
  /** Facts about the rest of the installation, for the status reply. */
  describe: () => object;
  clonesOf(versionId: string): ClonesView;
  metrics: Metrics;
  jobs: JobLink;
  readyInvokers(): InvokerReport[];
  objects: ObjectFolder;
  switchboard: Switchboard;
  /** Set where other hosts reach the API with TLS. */
  tlsPort(): number | undefined;
}

import type { Store } from "@fireworks/store";
import type { Activator } from "./activator.ts";
import type { Catalog } from "./catalog.ts";
import type { Deployer } from "./deployer.ts";
import type { Keyring } from "./keyring.ts";

/** What the routes work with. */
export interface Services {
  store: Store;
  catalog: Catalog;
  keyring: Keyring;
  deployer: Deployer;
  activator: Activator;
  /** How far a record's write may trail its reply. */
  recordLagMs: number;
  /** Facts about the rest of the installation, for the status reply. */
  describe: () => object;
}

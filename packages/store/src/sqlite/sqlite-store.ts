import { chmod, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Retention, USUAL_RETENTION } from "../retention.ts";
import { keyFileIn, Sealer } from "../sealer.ts";
import type { Store } from "../store.ts";
import { SqliteActivations } from "./activations.ts";
import { SqliteBundles } from "./bundles.ts";
import { CodeFiles } from "./code-files.ts";
import { Database } from "./database.ts";
import { SqliteDelivery } from "./delivery.ts";
import { sqliteEntities } from "./entities.ts";
import { GroupCommit } from "./group-commit.ts";
import { sqliteNamespaces } from "./namespaces.ts";
import { sqliteReleases } from "./releases.ts";
import { Searcher } from "./searcher.ts";
import { sqliteSecrets } from "./secrets.ts";

const PRIVATE = 0o700;

/** Opens the store in `home`, creating it if need be. One platform uses it at a time. */
export async function openSqliteStore(home: string, retention: Retention = USUAL_RETENTION): Promise<Store> {
  const folder = join(home, "store");
  const path = join(folder, "fireworks.db");
  Database.refuseNewerFormat(path);
  await mkdir(join(folder, "code"), { recursive: true, mode: PRIVATE });
  await chmod(home, PRIVATE);

  await using undo = new AsyncDisposableStack();
  // Activation records are many, so they get a second connection whose commits do not wait for the disk.
  const durable = undo.use(Database.open(path, "FULL"));
  const quick = undo.use(Database.open(path, "NORMAL"));
  const durableCommits = undo.use(new GroupCommit(durable));
  const quickCommits = undo.use(new GroupCommit(quick));
  const searchers = { usual: undo.use(new Searcher(path)), forText: undo.use(new Searcher(path)) };
  const activations = new SqliteActivations(quickCommits, searchers);
  const hasSealedValues = durable.get("SELECT 1 FROM namespaces UNION ALL SELECT 1 FROM secrets") !== undefined;
  const sealer = await Sealer.load(keyFileIn(home), hasSealedValues);
  const code = new CodeFiles(join(folder, "code"));
  const bundles = new SqliteBundles(durable);
  const releases = sqliteReleases(durable, retention.versions);
  const secrets = sqliteSecrets(durable, sealer);
  const delivery = new SqliteDelivery(durableCommits, quickCommits, retention.deliveryMs);
  const resources = undo.move();

  const store: Store = {
    namespaces: sqliteNamespaces(durable, sealer),
    entities: sqliteEntities(durable),
    code,
    bundles,
    releases,
    activations,
    secrets,
    delivery,
    sealer,
    // Only one platform uses this store, and it knows of its own changes.
    revision: async () => "",
    atomically: (work) =>
      code.removingOnFailure(() =>
        durable.longTransaction(async () => {
          // A write that is still waiting for its turn must not outlive the transaction.
          using commits = new GroupCommit(durable);
          await work({ ...store, activations: new SqliteActivations(commits, searchers) });
        }),
      ),
    async sweep(now) {
      releases.sweep(now - retention.graceMs);
      bundles.sweep(now - retention.graceMs);
      code.sweep(releases.codeInUse().union(bundles.layersInUse()), now - retention.graceMs);
      await activations.sweep(now, retention);
    },
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
  return store;
}

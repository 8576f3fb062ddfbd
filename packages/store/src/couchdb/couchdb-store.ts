import { mkdir } from "node:fs/promises";
import { FwError, workFolderIn } from "@fireworks/core";
import { type Retention, USUAL_RETENTION } from "../retention.ts";
import { keyFileIn, Sealer } from "../sealer.ts";
import type { Store } from "../store.ts";
import { ACTIVATION_VIEWS, CouchActivations } from "./activations.ts";
import { CouchBundles } from "./bundles.ts";
import { CouchCode } from "./code.ts";
import { CONFLICT_VIEWS } from "./conflicts.ts";
import { BY_AGE, Database } from "./database.ts";
import { couchDelivery, moveClaims } from "./delivery.ts";
import { couchEntities } from "./entities.ts";
import { CouchReleases, RELEASE_VIEWS } from "./releases.ts";
import { couchNamespaces, couchSecrets } from "./sealed-values.ts";
import { Server } from "./server.ts";
import { Tombstones } from "./tombstones.ts";
import { UndoLog } from "./undo-log.ts";

const FORMAT = 2;
const STAMP = "installation";

interface Stamp {
  format: number;
  keyProof: string;
}

/** The URL's path names the main database, and starts the names of the others. The key to its secrets is in `home`. */
export async function openCouchDbStore(
  url: string,
  home: string,
  retention: Retention = USUAL_RETENTION,
  caFile?: string,
): Promise<Store> {
  const { origin, pathname } = new URL(url);
  const prefix = pathname.replace(/^\/|\/$/g, "") || "fireworks";
  if (!/^[a-z][a-z0-9_-]*$/.test(prefix)) {
    throw new FwError("BAD_SETTING", `FW_COUCHDB's path, "${prefix}", must be lower-case letters, digits, _ and -.`);
  }
  const server = await Server.at(new URL(url), caFile);
  const open = (suffix: string): Database => new Database(server, prefix + suffix);
  const main = open("");
  const codeParts = open("_code");
  const records = open("_activations");
  const delivery = open("_delivery");
  const claims = open("_claims");

  await main.ensure();
  const sealer = await openSealer(main, home, `${origin}/${prefix}`);
  const byAge = { by_age: BY_AGE };
  await Promise.all([
    main.ensure({ ...RELEASE_VIEWS, ...CONFLICT_VIEWS }),
    codeParts.ensure(byAge),
    records.ensure(ACTIVATION_VIEWS),
    delivery.ensure(byAge),
    // Copies on several nodes could each take another claim. With only one, that node puts all claims in one order.
    claims.ensure(byAge, { n: 1 }),
  ]);
  await moveClaims(delivery, claims);
  const undoLog = new UndoLog(open("_import"), [main, records, delivery, codeParts]);
  await undoLog.undoAbandoned(Date.now());
  // Format 1 had this view, which CouchDB would go on keeping up to date.
  await records.update("_design/by_age", (old) => old && { _deleted: true });
  const releases = new CouchReleases(main, retention.versions);
  const code = new CouchCode(codeParts, workFolderIn(home));
  const bundles = new CouchBundles(main);
  const activations = new CouchActivations(records);
  // The main database keeps its own, by which a conflict with a deletion is decided.
  const tombstones = [
    new Tombstones(records, Object.keys(ACTIVATION_VIEWS)),
    ...[codeParts, delivery, claims].map((database) => new Tombstones(database, Object.keys(byAge))),
  ];
  let settledAt: string | undefined;

  const store: Store = {
    namespaces: couchNamespaces(main, sealer),
    secrets: couchSecrets(main, sealer),
    entities: couchEntities(main),
    code,
    bundles,
    releases,
    activations,
    delivery: couchDelivery(delivery, claims, retention.deliveryMs),
    sealer,
    async revision() {
      const sequence = await main.sequence();
      if (sequence === settledAt) return sequence;
      for (const { id } of await main.view("conflicts", {})) await main.settle(id);
      settledAt = sequence;
      return sequence;
    },
    atomically: (work) => undoLog.run(() => work(store).finally(() => activations.flush())),
    async sweep(now) {
      await undoLog.undoAbandoned(now);
      await store.revision();
      await releases.sweep(now - retention.graceMs);
      const layers = await bundles.sweep(now - retention.graceMs, releases);
      await code.sweep(layers.union(await releases.codeInUse()), now - retention.graceMs);
      await activations.sweep(now, retention);
      for (const ofDatabase of tombstones) await ofDatabase.purge();
    },
    [Symbol.asyncDispose]: () => activations.flush(),
  };
  return store;
}

/** The first host to come stamps the database with its key. Every other must have a copy of that key. */
async function openSealer(main: Database, home: string, place: string): Promise<Sealer> {
  const found = await main.get<Stamp>(STAMP);
  if (found && found.format > FORMAT) {
    throw new FwError("STORE_TOO_NEW", `${place} has format ${found.format}; this release reads up to ${FORMAT}.`);
  }
  await mkdir(home, { recursive: true, mode: 0o700 });
  const sealer = await Sealer.load(keyFileIn(home), found !== undefined);
  if (!found) await main.write({ _id: STAMP, format: FORMAT, keyProof: sealer.proof() });
  // It is read again, since another host may have written its own stamp first.
  const stamp = await main.get<Stamp>(STAMP);
  sealer.verify(stamp?.keyProof ?? "", place);
  // An older release would take the layers of bundles for unused code and remove them, so it must now refuse to start.
  if (stamp && stamp.format < FORMAT) await main.write({ ...stamp, format: FORMAT });
  return sealer;
}

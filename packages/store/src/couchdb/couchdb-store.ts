import { mkdir, readFile } from "node:fs/promises";
import { FwError, workFolderIn } from "@fireworks/core";
import nano from "nano";
import type { Agent } from "undici";
import { type Retention, USUAL_RETENTION } from "../retention.ts";
import { keyFileIn, Sealer } from "../sealer.ts";
import type { Store } from "../store.ts";
import { ACTIVATION_VIEWS, CouchActivations } from "./activations.ts";
import { CouchBundles } from "./bundles.ts";
import { CouchCode } from "./code.ts";
import { BY_AGE, Database } from "./database.ts";
import { couchDelivery } from "./delivery.ts";
import { couchEntities } from "./entities.ts";
import { CouchReleases, RELEASE_VIEWS } from "./releases.ts";
import { couchNamespaces, couchSecrets } from "./sealed-values.ts";

const FORMAT = 2;
const STAMP = "installation";

interface Stamp {
  format: number;
  keyProof: string;
}

/** The URL's path names the main database, and starts the names of three more. The key to its secrets is in `home`. */
export async function openCouchDbStore(
  url: string,
  home: string,
  retention: Retention = USUAL_RETENTION,
  caFile?: string,
): Promise<Store> {
  const { origin, pathname, username, password } = new URL(url);
  const prefix = pathname.replace(/^\/|\/$/g, "") || "fireworks";
  if (!/^[a-z][a-z0-9_-]*$/.test(prefix)) {
    throw new FwError("BAD_SETTING", `FW_COUCHDB's path, "${prefix}", must be lower-case letters, digits, _ and -.`);
  }
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const headers: Record<string, string> = username ? { Authorization: `Basic ${credentials}` } : {};
  const server = nano({ url: origin, headers, ...(caFile && { agentOptions: await agentTrusting(caFile) }) });
  const open = (suffix: string): Database => new Database(server, prefix + suffix, origin);
  const main = open("");
  const codeParts = open("_code");
  const records = open("_activations");
  const delivery = open("_delivery");

  await main.ensure();
  const sealer = await openSealer(main, home, `${origin}/${prefix}`);
  const byAge = { by_age: BY_AGE };
  await Promise.all([
    main.ensure(RELEASE_VIEWS),
    codeParts.ensure(byAge),
    records.ensure(ACTIVATION_VIEWS),
    delivery.ensure(byAge),
  ]);
  // Format 1 had this view, which CouchDB would go on keeping up to date.
  await records.update("_design/by_age", (old) => old && { _deleted: true });
  const releases = new CouchReleases(main, retention.versions);
  const code = new CouchCode(codeParts, workFolderIn(home));
  const bundles = new CouchBundles(main);
  const activations = new CouchActivations(records);

  return {
    namespaces: couchNamespaces(main, sealer),
    secrets: couchSecrets(main, sealer),
    entities: couchEntities(main),
    code,
    bundles,
    releases,
    activations,
    delivery: couchDelivery(delivery),
    sealer,
    revision: () => main.sequence(),
    async sweep(now) {
      await releases.sweep(now - retention.graceMs);
      const layers = await bundles.sweep(now - retention.graceMs, releases);
      await code.sweep(layers.union(await releases.codeInUse()), now - retention.graceMs);
      await delivery.removeOlder("by_age", now - retention.deliveryMs);
      await activations.sweep(now, retention);
    },
    [Symbol.asyncDispose]: () => activations[Symbol.asyncDispose](),
  };
}

async function agentTrusting(caFile: string): Promise<Agent> {
  const ca = await readFile(caFile).catch((cause) => {
    throw new FwError("BAD_SETTING", `FW_COUCHDB_CA cannot be read: ${cause.message}`, { cause });
  });
  const undici = await import("undici");
  return new undici.Agent({ connect: { ca } });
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

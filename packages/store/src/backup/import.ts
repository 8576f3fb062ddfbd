import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { FwError, MIB } from "@fireworks/core";
import { keyLabel, secretLabel } from "../rules.ts";
import type { Store } from "../store.ts";
import { BACKUP_FORMAT, Begin, type Counts, Entry } from "./format.ts";

/** Above the largest code in base64, which format 1 wrote on one line. */
const MAX_LINE_CHARS = 300 * MIB;
const RECORDS_AT_ONCE = 200;

/** Writes all of the backup or none of it. With `overwrite`, the backup's functions and secrets replace others. */
export async function importStore(store: Store, path: string, overwrite: boolean): Promise<Counts> {
  const counts: Counts = {};
  for await (const { kind } of entriesOf(store, path)) counts[kind] = (counts[kind] ?? 0) + 1;
  if (!overwrite && (await holdsData(store))) {
    throw new FwError("CONFLICT", "This installation already has functions, secrets or triggers.", {
      remedy:
        "Import into an empty one, or add --force to let the backup's keys, secrets and functions replace its own.",
    });
  }
  await store.atomically((within) => load(within, path));
  return counts;
}

async function load(store: Store, path: string): Promise<void> {
  const replaced = new Set<string>();
  const recordsUnderWay: Promise<void>[] = [];
  const open = (label: string, base64: string): string => store.sealer.open(label, Buffer.from(base64, "base64"));
  const entries = entriesOf(store, path);
  for await (const entry of entries) {
    if (entry.kind === "namespace") {
      await store.namespaces.put({ name: entry.name, key: open(keyLabel(entry.name), entry.sealedKey) });
    } else if (entry.kind === "secret") {
      const value = open(secretLabel(entry.namespace, entry.name), entry.sealed);
      await store.secrets.set(entry.namespace, entry.name, value, entry.at);
    } else if (entry.kind === "code" || entry.kind === "code-part") {
      await store.code.put(partsOfCode(entry, entries, path));
    } else if (entry.kind === "bundle") {
      await store.bundles.add(entry.versionId, entry.bundle);
    } else if (entry.kind === "entity") {
      await store.entities.put(entry.entity);
    } else if (entry.kind === "cursor") {
      await store.delivery.setNote(entry.name, entry.text);
    } else if (entry.kind === "version" || entry.kind === "release") {
      const { namespace, name } = entry.release.version;
      if (!replaced.has(`${namespace}/${name}`)) {
        await store.releases.remove(namespace, name);
        await store.entities.remove({ kind: "rollout", namespace, name });
      }
      replaced.add(`${namespace}/${name}`);
      if (entry.kind === "version") await store.releases.add(entry.release, []);
      else await store.releases.makeLive(entry.release, entry.at);
    } else {
      const written = store.activations.put(entry.record);
      // A failure is thrown when the group is awaited. Until then it must not count as unhandled.
      written.catch(() => {});
      recordsUnderWay.push(written);
      if (recordsUnderWay.length === RECORDS_AT_ONCE) await Promise.all(recordsUnderWay.splice(0));
    }
  }
  await Promise.all(recordsUnderWay);
}

/** Takes the entries that follow `first` from `rest`, up to the last of that code. */
async function* partsOfCode(first: Entry, rest: AsyncIterator<Entry>, path: string): AsyncGenerator<Buffer> {
  let entry: Entry | undefined = first;
  while (entry?.kind === "code-part") {
    yield Buffer.from(entry.base64, "base64");
    entry = (await rest.next()).value;
  }
  if (entry?.kind !== "code") throw damaged(path, "some code in it is cut short");
  yield Buffer.from(entry.base64, "base64");
}

async function holdsData(store: Store): Promise<boolean> {
  const secrets = await Promise.all((await store.namespaces.list()).map(({ name }) => store.secrets.list(name)));
  return (
    secrets.flat().length > 0 ||
    (await store.releases.listLive()).length > 0 ||
    (await store.entities.list()).length > 0
  );
}

/** Checks that the backup is of a known format, and returns the proof of its key. */
export async function readBackupHeader(path: string): Promise<string> {
  for await (const line of linesOf(path)) {
    const { data } = Begin.safeParse(line);
    if (!data) break;
    if (data.format <= BACKUP_FORMAT) return data.keyProof;
    throw new FwError("STORE_TOO_NEW", `${path} has format ${data.format}; this release reads up to ${BACKUP_FORMAT}.`);
  }
  throw damaged(path, "it does not start as one");
}

async function* entriesOf(store: Store, path: string): AsyncGenerator<Exclude<Entry, { kind: "end" }>> {
  store.sealer.verify(await readBackupHeader(path), path);
  let number = 0;
  let hasEnded = false;
  for await (const line of linesOf(path)) {
    number++;
    if (number === 1) continue;
    const { data: entry } = Entry.safeParse(line);
    if (!entry || hasEnded) throw damaged(path, `line ${number} is not an entry`);
    if (entry.kind === "end") hasEnded = true;
    else yield entry;
  }
  if (!hasEnded) throw damaged(path, "it is cut short");
}

async function* linesOf(path: string): AsyncGenerator<unknown> {
  let unfinished = "";
  try {
    // The callback has nothing to do: a failure also destroys the last stream, and so the loop throws it.
    const text = pipeline(createReadStream(path), createGunzip(), () => {}).setEncoding("utf8");
    for await (const chunk of text) {
      const [first = "", ...rest] = (chunk as string).split("\n");
      const lines = [unfinished + first, ...rest];
      unfinished = lines.pop() ?? "";
      if (unfinished.length > MAX_LINE_CHARS) throw new Error("a line is too long");
      for (const line of lines) yield JSON.parse(line);
    }
  } catch (error) {
    throw damaged(path, (error as Error).message);
  }
}

const damaged = (path: string, why: string): FwError =>
  new FwError("BAD_REQUEST", `${path} cannot be read as a backup: ${why}.`, {
    remedy: "Name a file that `fw export` wrote.",
  });

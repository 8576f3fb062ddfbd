import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { FEED_CURSORS } from "../records.ts";
import { keyLabel, secretLabel } from "../rules.ts";
import type { Store } from "../store.ts";
import { BACKUP_FORMAT, type Counts, type Entry } from "./format.ts";

const PAGE_ROWS = 200;

/** Code and bundles go with the releases that use them. */
type Part = Exclude<
  keyof Store,
  "code" | "bundles" | "delivery" | "sealer" | "revision" | "atomically" | "sweep" | typeof Symbol.asyncDispose
>;

/** A part that is added to the store does not compile until it is exported here. */
const PARTS: Record<Part, (store: Store) => AsyncIterable<Entry>> = {
  namespaces,
  secrets,
  releases,
  entities,
  activations,
};

/** Writes all of the user's data. Keys and secrets stay encrypted. The platform may be running. */
export async function exportStore(store: Store, target: Writable): Promise<Counts> {
  const counts: Counts = {};
  async function* lines(): AsyncGenerator<string> {
    yield `${JSON.stringify({ kind: "begin", format: BACKUP_FORMAT, keyProof: store.sealer.proof() })}\n`;
    for (const part of Object.values(PARTS)) {
      for await (const entry of part(store)) {
        counts[entry.kind] = (counts[entry.kind] ?? 0) + 1;
        yield `${JSON.stringify(entry)}\n`;
      }
    }
    yield '{"kind":"end"}\n';
  }
  await pipeline(lines, createGzip(), target);
  return counts;
}

async function* namespaces(store: Store): AsyncGenerator<Entry> {
  for (const { name, key } of await store.namespaces.list()) {
    yield { kind: "namespace", name, sealedKey: store.sealer.seal(keyLabel(name), key).toString("base64") };
  }
}

async function* secrets(store: Store): AsyncGenerator<Entry> {
  for (const { name: namespace } of await store.namespaces.list()) {
    for (const { name, updatedAt } of await store.secrets.list(namespace)) {
      const { [name]: value = "" } = await store.secrets.reveal(namespace, [name]);
      const sealed = store.sealer.seal(secretLabel(namespace, name), value).toString("base64");
      yield { kind: "secret", namespace, name, sealed, at: updatedAt };
    }
  }
}

async function* releases(store: Store): AsyncGenerator<Entry> {
  const exportedCode = new Set<string>();
  for (const { version: live } of (await store.releases.listLive()).toReversed()) {
    // The history is read first, so that it names no version that was deployed after the list was read.
    const history = await store.releases.history(live.namespace, live.name);
    const kept = await store.releases.list(live.namespace, live.name);
    for (const release of kept.toReversed()) {
      const versionId = release.version.id;
      const bundle = await store.bundles.get(versionId);
      for (const { sha256 } of [release.version.code, ...(bundle?.layers ?? [])]) {
        if (!exportedCode.has(sha256)) yield* code(store, sha256);
        exportedCode.add(sha256);
      }
      if (bundle) yield { kind: "bundle", versionId, bundle };
      yield { kind: "version", release };
    }
    for (const { versionId, at } of history.toReversed()) {
      const release = kept.find(({ version }) => version.id === versionId);
      if (release) yield { kind: "release", release, at };
    }
  }
}

async function* code(store: Store, sha256: string): AsyncGenerator<Entry> {
  let held: Buffer | undefined;
  for await (const chunk of store.code.read(sha256)) {
    if (held) yield { kind: "code-part", base64: held.toString("base64") };
    held = chunk;
  }
  yield { kind: "code", base64: held?.toString("base64") ?? "" };
}

async function* entities(store: Store): AsyncGenerator<Entry> {
  const cursors = await store.delivery.notes(FEED_CURSORS);
  for (const [name, text] of Object.entries(cursors)) yield { kind: "cursor", name, text };
  for (const entity of await store.entities.list()) yield { kind: "entity", entity };
}

/** Pages by time, so that records added meanwhile shift nothing. */
async function* activations(store: Store): AsyncGenerator<Entry> {
  for (const { name: namespace } of await store.namespaces.list()) {
    // The next page begins at the start time `upto`, after the `skip` records of that time that were already written.
    let upto: number | undefined;
    let skip = 0;
    for (;;) {
      const page = await store.activations.list({ namespace, upto }, { limit: PAGE_ROWS, skip });
      for (const { activationId, start } of page) {
        skip = start === upto ? skip + 1 : 1;
        upto = start;
        const record = await store.activations.get(namespace, activationId);
        if (record) yield { kind: "activation", record };
      }
      if (page.length < PAGE_ROWS) break;
    }
  }
}

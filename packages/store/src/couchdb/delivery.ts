import { randomUUID } from "node:crypto";
import type { DeliveryStore } from "../store.ts";
import { type Database, type Packed, pack, unpack } from "./database.ts";

/** A short text is in the document. A long one is attached to it. */
type NoteFields = Packed & { name: string; text?: string };

function noteFields(name: string, text: string): NoteFields {
  const { _attachments } = pack(text);
  return _attachments ? { name, _attachments } : { name, text };
}

/** Data format 1 kept claims in the same database as the rest. */
export async function moveClaims(from: Database, to: Database): Promise<void> {
  const docs = await from.withPrefix("claim:");
  await to.writeMany(docs.map(({ _rev, ...claim }) => claim));
  await from.remove(docs.map(({ _id, _rev }) => ({ id: _id, rev: _rev })));
}

export function couchDelivery(database: Database, claims: Database, keptMs: number): DeliveryStore {
  const setNote: DeliveryStore["setNote"] = (name, text) =>
    database.update<object>(`note:${name}`, (old) =>
      text === undefined ? old && { _deleted: true } : noteFields(name, text),
    );

  return {
    async claim(name, token) {
      const _id = `claim:${name}`;
      const isFirst = await claims.write({ _id, token, at: Date.now() });
      return isFirst || (await claims.get<{ token: string }>(_id))?.token === token;
    },

    isClaimed: async (name) => (await claims.get(`claim:${name}`)) !== undefined,

    async checkpoints() {
      const docs = await database.withPrefix<{ invokerId: string; position: number }>("checkpoint:");
      return Object.fromEntries(docs.map(({ invokerId, position }) => [invokerId, position]));
    },

    setCheckpoint: (invokerId, position) => database.update(`checkpoint:${invokerId}`, () => ({ invokerId, position })),

    setNote,
    setNoteQuickly: setNote,

    async notes(prefix) {
      const docs = await database.withPrefix<NoteFields>(`note:${prefix}`);
      return Object.fromEntries(docs.map((doc) => [doc.name, doc.text ?? (unpack(doc) as string)]));
    },

    async putPayload(payload) {
      const name = randomUUID();
      await database.putBytes(`payload:${name}`, payload);
      return name;
    },

    getPayload: (name) => database.getBytes(`payload:${name}`),

    async sweep(now) {
      for (const holder of [database, claims]) await holder.removeOlder("by_age", now - keptMs);
    },
  };
}

import { randomUUID } from "node:crypto";
import type { DeliveryStore } from "../store.ts";
import { type Database, type Packed, pack, unpack } from "./database.ts";

/** A short text is in the document. A long one is attached to it. */
type NoteFields = Packed & { name: string; text?: string };

function noteFields(name: string, text: string): NoteFields {
  const { _attachments } = pack(text);
  return _attachments ? { name, _attachments } : { name, text };
}

export function couchDelivery(database: Database): DeliveryStore {
  return {
    async claim(name, token) {
      const _id = `claim:${name}`;
      await database.write({ _id, token, at: Date.now() });
      // Read back even after a write that was accepted: on several nodes, two can be.
      return (await database.get<{ token: string }>(_id))?.token === token;
    },

    isClaimed: async (name) => (await database.get(`claim:${name}`)) !== undefined,

    async checkpoints() {
      const docs = await database.withPrefix<{ invokerId: string; position: number }>("checkpoint:");
      return Object.fromEntries(docs.map(({ invokerId, position }) => [invokerId, position]));
    },

    setCheckpoint: (invokerId, position) => database.update(`checkpoint:${invokerId}`, () => ({ invokerId, position })),

    setNote: (name, text) =>
      database.update<object>(`note:${name}`, (old) =>
        text === undefined ? old && { _deleted: true } : noteFields(name, text),
      ),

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
  };
}

import { randomUUID } from "node:crypto";
import type { DeliveryStore } from "../store.ts";
import type { Database } from "./database.ts";

export function couchDelivery(database: Database): DeliveryStore {
  return {
    async claim(name, token) {
      const _id = `claim:${name}`;
      await database.write({ _id, token, at: Date.now() });
      // Read back even after a write that was accepted: on several nodes, two can be.
      return (await database.get<{ token: string }>(_id))?.token === token;
    },

    async checkpoints() {
      const docs = await database.withPrefix<{ invokerId: string; position: number }>("checkpoint:");
      return Object.fromEntries(docs.map(({ invokerId, position }) => [invokerId, position]));
    },

    setCheckpoint: (invokerId, position) => database.update(`checkpoint:${invokerId}`, () => ({ invokerId, position })),

    setNote: (name, text) =>
      database.update<object>(`note:${name}`, (old) =>
        text === undefined ? old && { _deleted: true } : { name, text },
      ),

    async notes(prefix) {
      const docs = await database.withPrefix<{ name: string; text: string }>(`note:${prefix}`);
      return Object.fromEntries(docs.map(({ name, text }) => [name, text]));
    },

    async putPayload(payload) {
      const name = randomUUID();
      await database.putBytes(`payload:${name}`, payload);
      return name;
    },

    getPayload: (name) => database.getBytes(`payload:${name}`),
  };
}

import { strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { inParallel, OPERATOR_NAMESPACE } from "@fireworks/core";
import { openSqliteStore } from "@fireworks/store";
import type { Installation } from "../installation.ts";

/** Copies the function `echo` and one record, straight into the store, until there are so many of each. */
export async function fillStore(platform: Installation, wanted: { functions: number; records: number }): Promise<void> {
  await platform.json("down");
  {
    await using store = await openSqliteStore(platform.home);
    const release = await store.releases.getLive(OPERATOR_NAMESPACE, "echo");
    const [summary] = await store.activations.list({ namespace: OPERATOR_NAMESPACE }, { limit: 1, skip: 0 });
    if (!release || !summary) throw new Error("The store lacks the function or its record.");
    for (let index = 1; index < wanted.functions; index++) {
      await store.releases.makeLive({
        ...release,
        version: { ...release.version, id: randomUUID(), name: `f${index}` },
      });
    }
    await inParallel(wanted.records - 1, 10_000, (index) => {
      const identity = { activationId: randomUUID().replaceAll("-", ""), name: `f${index % wanted.functions}` };
      return store.activations.put({ ...summary, ...identity, result: `{"id":${index}}`, logs: [] });
    });
  }
  strictEqual((await platform.up()).functions, wanted.functions);
}

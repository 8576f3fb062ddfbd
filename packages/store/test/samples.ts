import { randomUUID } from "node:crypto";

export function release({ replaces, sha256 = "0".repeat(64), ...identity } = {}) {
  return {
    version: {
      id: randomUUID(),
      namespace: "guest",
      name: "hello",
      version: "0.0.1",
      ...identity,
      runtime: "nodejs",
      code: { sha256, format: "file" },
      env: {},
      secrets: [],
      timeoutMs: 60_000,
      size: { memoryMb: 256, cpus: 1, diskMb: 0 },
      parameters: '{"one":1.0}',
      allow: [],
      warmup: { samples: ["{}"], network: false },
      jit: true,
      fresh: false,
      spares: 1,
    },
    report: {
      handler: "main",
      style: "openwhisk",
      snapshot: { stage: "post-jit", bytes: 1 },
      jit: { compiled: [], skipped: [] },
      warnings: [],
      stages: [],
    },
    definition: "{}",
    replaces,
    createdAt: 1,
  };
}

export function record(fields = {}) {
  return {
    activationId: randomUUID(),
    namespace: "guest",
    name: "hello",
    version: "0.0.1",
    kind: "nodejs:24",
    timeoutMs: 60_000,
    memoryMb: 256,
    acceptedAt: 1,
    attempts: 1,
    start: Date.now(),
    end: Date.now(),
    status: "success",
    result: '{"one":1.0,"big":9007199254740993}',
    logs: ["first"],
    startKind: "warm",
    timing: { queue: 0.5, network: 0, restore: 0, wake: 0, run: 2 },
    ...fields,
  };
}

/** A bundle of these layers, which it stores first. */
export async function bundleOf(store, ...contents: Buffer[]) {
  const layers = [];
  for (const content of contents)
    layers.push({ kind: "code", sha256: await store.code.put([content]), bytes: content.length });
  return { layers, entry: { file: "index.js" }, warnings: [] };
}

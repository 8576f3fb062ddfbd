/**
 * The builder: the program that turns a tenant's source into a bundle, inside a throwaway machine.
 * packages/core/src/builder-protocol.ts has what it says to the host, and build.ts the steps of a build.
 */
import { readSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import {
  type AgentMessage,
  BUILD_FAILURES,
  type BuilderRequest,
  type BuildOrder,
  type BuildOutcome,
  encodeFrame,
  FrameDecoder,
  FwError,
  MIB,
} from "@fireworks/core";
import { annotateBundle, build } from "./build.ts";
import { Job, NeedsTools } from "./job.ts";
import { rehearse } from "./rehearse.ts";
import { addSystemPackages } from "./system-packages.ts";

const HOST_DESCRIPTOR = 3;
const WAKE_DESCRIPTOR = 4;
const WAKE_BYTES = 64;
const MAX_ORDER_BYTES = 16 * MIB;

const host = new Socket({ fd: HOST_DESCRIPTOR });
const decoder = new FrameDecoder(MAX_ORDER_BYTES);

function send(message: AgentMessage, body?: string): void {
  host.write(encodeFrame(message, body));
}

async function serve(request: BuilderRequest, body: string): Promise<void> {
  if (request.type === "order") {
    send({ type: "built" }, JSON.stringify(await carryOut(JSON.parse(body)).catch(outcomeOfFailure)));
  } else if (request.type === "prepare") {
    await rehearse();
    send({ type: "done" });
  } else {
    park();
  }
}

/** Nothing needs reseeding: a restored builder runs no tenant's code, and draws nothing that must be unique. */
function park(): void {
  const parked: AgentMessage = {
    type: "parked",
    jit: { compiled: [], skipped: [] },
    warnings: [],
    hasAfterRestoreHooks: false,
  };
  writeFileSync(HOST_DESCRIPTOR, encodeFrame(parked));
  readSync(WAKE_DESCRIPTOR, Buffer.alloc(WAKE_BYTES));
  send({ type: "resumed" });
}

async function carryOut(order: BuildOrder): Promise<BuildOutcome> {
  await using job = new Job(order, (name, ms) => send({ type: "stage", name, ms }));
  switch (order.step) {
    case "add-system":
      return { outcome: "system-added", layer: await addSystemPackages(job) };
    case "build":
      return { outcome: "ready", ...(await build(job)) };
    case "annotate":
      return { outcome: "ready", bundle: order.bundle, annotated: await annotateBundle(job, order.bundle) };
  }
}

function outcomeOfFailure(thrown: unknown): BuildOutcome {
  if (thrown instanceof NeedsTools) return { outcome: "needs-tools" };
  const error = FwError.from(thrown);
  const code = BUILD_FAILURES.find((known) => known === error.code);
  const { remedy } = code ? error : new FwError("BUILD_FAILED", "");
  return { outcome: "failed", failure: { code: code ?? "BUILD_FAILED", message: error.message, remedy } };
}

// The host sends a request only when the last one has been answered.
host.on("data", (chunk: Buffer) => {
  for (const { header, body } of decoder.push(chunk)) void serve(header as BuilderRequest, body);
});
host.on("close", () => process.exit(0));
send({ type: "ready" });

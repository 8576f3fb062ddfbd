import { FwError, USUAL_LIMITS } from "@fireworks/core";
import { expect, test, vi } from "vitest";
import { CloneCalls } from "../src/clone-calls.ts";
import { passRequest } from "../src/request-passer.ts";

test("a request whose clone has died while it waited fails for that, and connects to nothing", async () => {
  const death = Promise.withResolvers();
  const clone = {
    inbox: "version",
    agent: { ended: death.promise, send() {}, expect: async () => ({ port: 3000 }) },
    logs: { take: () => [] },
    connect: vi.fn(),
  };
  const calls = new CloneCalls({ clone, secrets: {}, concurrency: 8, isWebApp: true, limits: USUAL_LIMITS });
  await calls.ready();
  death.resolve(new FwError("VMM_EXITED", "It was killed."));
  const passed = await passRequest({
    pooled: { clone, pool: { version: { timeoutMs: 60_000 }, source: {} } },
    calls,
    invocation: { versionId: "version", facts: { activationId: "a".repeat(32), acceptedAt: 0 }, depth: 0, env: {} },
    dialer: { take: async (_ticket, serve) => serve({ request: {} }) },
  });
  expect(passed).toMatchObject({ outcome: { failure: { code: "VMM_EXITED" } }, isReusable: false });
  expect(clone.connect).not.toHaveBeenCalled();
});

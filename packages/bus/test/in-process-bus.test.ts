import { expect, test } from "vitest";
import { createInProcessBus } from "../src/index.ts";
import { testBusContract } from "./bus-contract.ts";

testBusContract(() => createInProcessBus(() => {}));

test("reports a reader's error", async () => {
  const reported = Promise.withResolvers();
  const { toInvokers } = createInProcessBus(reported.resolve);
  await toInvokers.subscribe("topic", () => JSON.parse("{"));
  await toInvokers.publish("topic", { type: "retire", versionId: "v" });
  expect(await reported.promise).toBeInstanceOf(SyntaxError);
});

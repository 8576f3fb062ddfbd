import { FwError } from "@fireworks/core";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { startScriptedInvoker } from "./scripted-invoker.ts";
import { startTestPlatform } from "./test-platform.ts";

async function withTwoInvokers() {
  const platform = await startTestPlatform();
  const { bus, store, invoker } = platform;
  const second = await startScriptedInvoker({ invokerId: "j", bus, store, log: pino({ level: "silent" }) });
  onTestFinished(() => second[Symbol.asyncDispose]());
  await platform.deploy("f");
  /** `work` stands for the snapshot on whichever invoker did not build the version. */
  function onTheOther(work) {
    for (const one of [invoker, second]) {
      one.messages.length = 0;
      one.onBuild = async () => one.received("build").length > 0 || work();
    }
  }
  const liveVersion = async () => (await platform.api("GET", "actions/f")).json.version;
  return { ...platform, onTheOther, liveVersion };
}

test("a version goes live only when every invoker has it ready", async () => {
  const { onTheOther, liveVersion, put } = await withTwoInvokers();
  const [asked, ready] = [Promise.withResolvers(), Promise.withResolvers()];
  onTheOther(() => asked.resolve() ?? ready.promise);
  const deploy = put("f");
  await asked.promise;
  expect(await liveVersion()).toBe("0.0.1");
  ready.resolve();
  expect([(await deploy).status, await liveVersion()]).toEqual([200, "0.0.2"]);
});

test("an invoker that cannot run a version stops its deploy, but not a rollback", async () => {
  const { onTheOther, liveVersion, put, deploy, api } = await withTwoInvokers();
  await deploy("f");
  const fail = () => Promise.reject(new FwError("DISK_FULL", "Its disk is full."));
  onTheOther(fail);
  expect([(await put("f")).json.error, await liveVersion()]).toEqual([
    expect.stringMatching(/^On the invoker [ij]: Its disk is full/),
    "0.0.2",
  ]);
  onTheOther(fail);
  expect([(await api("POST", "versions/f/rollback")).status, await liveVersion()]).toEqual([200, "0.0.1"]);
});

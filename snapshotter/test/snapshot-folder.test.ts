import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { folderWith } from "../../test/support/folder.ts";
import { checkSnapshot, sealSnapshot } from "../src/snapshot-folder.ts";

const NO_HOLES = { dataPages: () => new Uint8Array(1024).fill(1) };
const HOST = { VMM: "qemu", "VMM version": "7.2", CPU: "one", "guest image": "a" };

async function sealed() {
  const folder = folderWith({ memory: "pages", state: "devices" });
  await sealSnapshot(NO_HOLES, folder, HOST, "details");
  return { folder, check: (host = HOST) => checkSnapshot(NO_HOLES, folder, host, z.string()) };
}

test.for(Object.keys(HOST))("a snapshot fits its own host, and not one with another %s", async (name) => {
  const { check } = await sealed();
  expect(await check()).toEqual({ details: "details" });
  expect(await check({ ...HOST, [name]: "new" })).toEqual({ fault: `its ${name} was ${HOST[name]}, and is now new` });
});

test("a changed byte, a lost file and a lost manifest are each found", async () => {
  const { folder, check } = await sealed();
  writeFileSync(join(folder, "state"), "deviceS");
  expect(await check()).toEqual({ fault: 'its file "state" is damaged' });
  rmSync(join(folder, "memory"));
  expect(await check()).toEqual({ fault: 'its file "memory" is missing' });
  rmSync(join(folder, "manifest.json"));
  expect(await check()).toEqual({ fault: expect.stringContaining("manifest") });
});

test.for([
  ["changed", (code) => writeFileSync(join(code, "lib/a.js"), "ONE")],
  ["lost", (code) => rmSync(join(code, "lib/a.js"))],
  ["added", (code) => writeFileSync(join(code, "lib/b.js"), "")],
])("a file of the code folder that is %s is found", async ([, harm]) => {
  const folder = folderWith({ memory: "pages", "code/lib/a.js": "one" });
  await sealSnapshot(NO_HOLES, folder, HOST, "details");
  const check = () => checkSnapshot(NO_HOLES, folder, HOST, z.string());
  expect(await check()).toEqual({ details: "details" });
  harm(join(folder, "code"));
  expect(await check()).toEqual({ fault: 'its file "code" is damaged' });
});

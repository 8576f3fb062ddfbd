import { globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { unzip } from "../src/archive.ts";

const MAX_BYTES = 2 ** 30;

const file = (text, mode = 0o100644) => [Buffer.from(text), { os: 3, attrs: mode * 2 ** 16 }];
const link = (target) => file(target, 0o120777);
const zipOf = (entries) => Buffer.from(zipSync(entries));

async function unpacked(zip) {
  const parent = folderWith({ "a/b/into/.keep": "" });
  await unzip(zip, join(parent, "a/b/into"), MAX_BYTES);
  const files = globSync("**", { cwd: parent }).filter((path) => !statSync(join(parent, path)).isDirectory());
  return { folder: join(parent, "a/b/into"), files: files.sort() };
}

test("whatever an entry's name, it lands inside the folder", async () => {
  const step = fc.constantFrom("../", "./", "/", "x/", "..\\", "é /");
  const property = fc.asyncProperty(fc.array(step, { maxLength: 5 }), async (steps) => {
    const { files } = await unpacked(zipOf({ [`${steps.join("")}f.js`]: file("") }));
    expect(files).toEqual([expect.stringMatching(/^a\/b\/into\/(?:x\/|é \/)*f\.js$/)]);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("modes and inner links are kept, and links that lead out are dropped", async () => {
  const entries = { run: file("text", 0o100755), inner: link("run"), outer: link("/etc/hostname"), up: link("../..") };
  const { folder, files } = await unpacked(zipOf(entries));
  expect(files).toEqual(["a/b/into/inner", "a/b/into/run"]);
  expect([readFileSync(join(folder, "inner"), "utf8"), statSync(join(folder, "run")).mode & 0o100]).toEqual([
    "text",
    0o100,
  ]);
});

test("a link is never made through another link", async () => {
  const outside = folderWith();
  await unpacked(zipOf({ door: link(outside), "door/planted": link("anything") })).catch(() => {});
  expect(globSync("*", { cwd: outside })).toEqual([]);
});

test("an archive that claims too much, or is none, is refused", async () => {
  const zip = zipOf({ big: file("x".repeat(1000)) });
  zip.writeUInt32LE(MAX_BYTES + 1, zip.indexOf("PK\x01\x02") + 24);
  await expect(unpacked(zip)).rejects.toMatchObject({ code: "TOO_LARGE" });
  await expect(unpacked(Buffer.from("plain text"))).rejects.toMatchObject({ code: "BAD_ARCHIVE" });
});

test("a zip with damaged bytes unpacks inside its folder, or is refused by name", async () => {
  const whole = zipOf({ "x/f.js": file("text ".repeat(50)), "x/link": link("f.js"), "g.js": file("") });
  const holds = async (changes) => {
    const zip = Buffer.from(whole);
    for (const [at, value] of changes) zip[at] = value;
    await unpacked(zip).then(
      ({ files }) => expect(files.filter((path) => !path.startsWith("a/b/into/"))).toEqual([]),
      (error) => expect(["BAD_ARCHIVE", "TOO_LARGE"]).toContain(error.code),
    );
  };
  const changes = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await fc.assert(fc.asyncProperty(changes, holds), { seed: 2, numRuns: 200 });
});

/**
 * `set-up.ts [sandboxes] [services] [browser]` installs what a suite needs before its first file is imported. Some suites run
 * with no route to fetch anything, and others use a program before they start a platform.
 */
import { parseSettings } from "@fireworks/core";
import { setUpHost } from "@fireworks/deploy";
import { ensurePackages } from "../../deploy/host/system-packages.ts";
import { ensureEnvironment } from "../../deploy/host/toolchain.ts";
import { ensureLayer } from "../../deploy/image/layers.ts";
import { ensureKafka } from "../../deploy/services/kafka.ts";

/** What the tests run themselves, beside what the platform does. */
const TOOLS = { procps: "ps", openssl: "openssl", git: "git", python3: "python3" };

const needs = process.argv.slice(2);
const settings = parseSettings(process.env);
const say = console.error;

await ensurePackages(settings, say, TOOLS);
await setUpHost({ ...settings, vmm: "process" }, say);
if (needs.includes("sandboxes")) {
  await setUpHost(settings, say);
  await setUpHost({ ...settings, vmm: "gvisor" }, say);
  await setUpHost({ ...settings, vmm: "qemu" }, say);
}
if (needs.includes("services")) {
  await ensureKafka(settings, say);
  await ensureEnvironment(settings, say, "couchdb");
  await ensureEnvironment(settings, say, "minio");
  await ensureLayer(settings, say, "ffmpeg");
}
if (needs.includes("browser")) await ensurePackages(settings, say, { chromium: "chromium" });

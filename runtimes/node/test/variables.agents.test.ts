import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { Guest, loaded, useAgent } from "./guest.ts";

useAgent();

test("NODE_PATH and TZ apply, and NODE_OPTIONS is warned of", async () => {
  const guest = await loaded(
    {
      "index.js": 'exports.main = () => [require("helper"), new Date(0).getHours()]',
      "lib/helper.js": "module.exports = 'found'",
    },
    { env: { NODE_PATH: "lib", TZ: "Asia/Tokyo", NODE_OPTIONS: "--no-deprecation" } },
  );
  expect((await guest.snapshot()).warnings).toEqual([expect.stringContaining("NODE_OPTIONS")]);
  expect(await guest.call()).toEqual(["found", 9]);
});

test("NODE_EXTRA_CA_CERTS adds to the certificates that are trusted", async () => {
  const request = "req -x509 -newkey ed25519 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  const pem = execFileSync("openssl", request.split(" "), { encoding: "utf8", stdio: "pipe" });
  const server = createServer({ key: pem, cert: pem }, (_request, response) => response.end("trusted"));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const files = {
    "index.js": `exports.main = async () => ({
      text: await fetch("https://127.0.0.1:${server.address().port}").then((r) => r.text(), (e) => e.cause.code),
      hasPublicRoots: require("tls").getCACertificates().length > 1,
    })`,
    "ca.pem": pem,
  };

  expect((await (await loaded(files)).call()).text).toBe("DEPTH_ZERO_SELF_SIGNED_CERT");
  const guest = await loaded(files, { env: { NODE_EXTRA_CA_CERTS: "ca.pem" } });
  expect(await guest.call()).toEqual({ text: "trusted", hasPublicRoots: true });
});

test.each(["absent.pem", "index.js"])("NODE_EXTRA_CA_CERTS=%s fails the load", async (NODE_EXTRA_CA_CERTS) => {
  const guest = await Guest.start();
  expect(await guest.load({ "index.js": "exports.main = () => {}" }, { env: { NODE_EXTRA_CA_CERTS } })).toMatchObject({
    code: "LOAD_FAILED",
    message: expect.stringContaining(`NODE_EXTRA_CA_CERTS names ${NODE_EXTRA_CA_CERTS}`),
  });
});

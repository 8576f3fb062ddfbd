import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, globSync, readFileSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { parseSettings } from "@fireworks/core";
import { expect, test } from "vitest";
import { eventually, recorder, usePlatform } from "./support/platform.ts";

// Room for two clones.
const platform = usePlatform({ FW_VMM: "gvisor", FW_MEMORY_MB: "800", FW_LIMIT_QUEUE: "5", FW_LOG_LEVEL: "debug" });

const FETCH = `exports.main = ({ url }) => fetch(url).then(async (reply) => ({ got: await reply.text() }), (error) => ({ got: error.cause.code }))`;
const QUICK = ["--no-warmup", "--spares", "0", "--restore", "lazy"];
let tenantKey: string;

const asTenant = (...args) => platform.fw.run(args, "", { FW_URL: platform.fw.status.url, FW_KEY: tenantKey });
const tenantCalls = async (url) =>
  (await platform.fw.request(`fetch?url=${url}`, { headers: { authorization: `Bearer ${tenantKey}` } })).json();

test("a tenant reaches what the operator grants, and loses it at once when that is taken back", async () => {
  const { fw } = platform;
  const [open, closed] = [await recorder(), await recorder()];
  ({ key: tenantKey } = await fw.json(
    "namespace",
    "create",
    "tenant",
    "--allow",
    `host:${open.port}`,
    "--allow",
    "10.0.0.0/16",
  ));
  await fw.write({ "fetch.js": FETCH });
  for (const rule of [`host:${closed.port}`, "10.0.0.0/8"]) {
    expect((await asTenant("deploy", "fetch.js", "--allow", rule)).stderr).toContain(`may not reach ${rule}`);
  }
  expect(await asTenant("deploy", "fetch.js", ...QUICK, "--allow", "10.0.3.0/24:443")).toMatchObject({ status: 0 });
  expect((await asTenant("namespace", "set", "tenant", "--allow", `host:${closed.port}`)).status).toBe(1);
  expect(await tenantCalls(`http://host.fw.internal:${open.port}`)).toEqual({ got: "ok" });
  expect(await tenantCalls(`http://host.fw.internal:${closed.port}`)).toEqual({ got: "ECONNREFUSED" });

  await fw.json("namespace", "set", "tenant", "--no-allow");
  expect(await tenantCalls(`http://host.fw.internal:${open.port}`)).toEqual({ got: "ECONNREFUSED" });
  expect([open.paths, closed.paths]).toEqual([["/"], []]);
});

test("a namespace past its queue gets 429, and does not keep another waiting", async () => {
  const { fw } = platform;
  const [first, rest] = [await recorder({ hold: true }), await recorder({ hold: true })];
  await platform.deploy("busy.js", FETCH, ...QUICK, "--allow", `host:${first.port}`, "--allow", `host:${rest.port}`);
  const busy = (port) => fw.post("busy", { url: `http://host.fw.internal:${port}` });
  const calls = [busy(first.port), busy(rest.port)];
  await eventually(() => expect([first.paths, rest.paths]).toEqual([["/"], ["/"]]));
  const queued = (count) => eventually(async () => expect((await fw.api("GET", "status")).queued).toBe(count));
  calls.push(...Array.from({ length: 5 }, () => busy(rest.port)));
  await queued(5);
  const refused = await busy(rest.port);
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "1"]);

  const other = tenantCalls("http://169.254.77.2/healthz");
  await queued(6);
  first.release();
  expect(await other).toEqual({ got: '{"status":"ok"}' });
  rest.release();
  expect((await Promise.all(calls)).map(({ status }) => status)).toEqual(calls.map(() => 200));
});

test("no key reaches a function in a header, or any log, and a replaced key stops working", async () => {
  const { fw } = platform;
  const { key } = fw.status;
  const code =
    "exports.handler = (event) => (console.log(JSON.stringify([event, process.env.__OW_API_KEY])), event.headers)";
  const annotations = [{ key: "provide-api-key", value: true }];
  await fw.api("PUT", "namespaces/_/actions/mirror", {
    exec: { kind: "nodejs", code },
    annotations,
    options: { warmup: [] },
  });
  const headers = {
    "x-api-key": key,
    cookie: `a=${encodeURIComponent(key)}`,
    "proxy-authorization": `Basic ${btoa(key)}`,
    "x-own": "kept",
  };
  const received = await (await fw.request("mirror", { headers })).json();
  expect(Object.keys(received).filter((name) => name in headers || name === "authorization")).toEqual(["x-own"]);
  const logs = JSON.stringify(await fw.json("logs", "mirror")) + platform.log();
  expect(logs).toContain("x-own");
  for (const secret of [key, tenantKey]) expect(logs).not.toContain(secret.split(":")[1]);

  await fw.json("namespace", "set", "guest", "--new-key");
  expect((await fw.post("mirror")).status).toBe(401);
  expect((await fw.up()).key).not.toBe(key);
  expect((await fw.post("mirror")).status).toBe(200);
});

test("another user can read neither data nor snapshots", () => {
  const { fw } = platform;
  chmodSync(fw.folder, 0o755);
  const bases = globSync(join(parseSettings(process.env).cache, "bases/*/memory"));
  const own = globSync(join(fw.home, "{store/**,snapshots/**,bases/**,*}"));
  expect(own.filter((path) => path.endsWith("/memory")).length).toBeGreaterThan(2);
  const canRead = (path) => spawnSync("test", ["-r", path], { uid: 65_534, gid: 65_534 }).status === 0;
  expect([...bases, ...own, join(fw.folder, "fetch.js")].filter(canRead)).toEqual([join(fw.folder, "fetch.js")]);
});

test("with a certificate the API speaks TLS, and functions still reach it", async () => {
  const { fw } = platform;
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1", "-nodes", "-newkey", "rsa:2048"];
  execFileSync("openssl", ["req", "-x509", ...subject, "-keyout", "key.pem", "-out", "cert.pem"], {
    cwd: fw.folder,
    stdio: "ignore",
  });
  await fw.json("down");
  Object.assign(fw.env, { FW_TLS_CERT: "cert.pem", FW_TLS_KEY: "key.pem" });
  const { url } = await fw.up();
  const options = { ca: readFileSync(join(fw.folder, "cert.pem")), headers: { authorization: `Bearer ${tenantKey}` } };
  const reply = await new Promise((resolve, reject) =>
    get(`${url}/fn/fetch?url=http://169.254.77.2/healthz`, options, resolve).on("error", reject),
  );
  expect(await json(reply)).toEqual({ got: '{"status":"ok"}' });
  await expect(fetch(`${url.replace("https:", "http:")}/healthz`)).rejects.toThrow();
});

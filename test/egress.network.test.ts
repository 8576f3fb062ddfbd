import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { hostNetwork, usePlatform } from "./support/platform.ts";
import { ADDRESSES, openWorld } from "./support/sealed-world.ts";

const stack = new AsyncDisposableStack();
let seen: string[];
let before: ReturnType<typeof hostNetwork>;
beforeAll(async () => {
  ({ seen } = await openWorld(stack));
  before = hostNetwork();
});
afterAll(() => stack.disposeAsync());
const platform = usePlatform({ FW_EGRESS: "public" });

const PROBE = `
  const http = require("http");
  http.createServer((_, response) => response.end("reached")).listen(8080);
  const get = (url) => new Promise((done) => http.get(url, { agent: false }, (reply) => reply.resume() && done("reached")).on("error", (error) => done(error.code)));
  exports.main = async ({ targets = [] }) => ({ outcomes: await Promise.all(targets.map((target) => get("http://" + target))) });`;

const deploy = (name, ...flags) => platform.deploy(`${name}.js`, PROBE, "--no-warmup", "--spares", "0", ...flags);
const reach = async (name, targets) => (await platform.fw.call(name, { targets })).outcomes;
const REFUSED = "ECONNREFUSED";

test("a guest reaches public addresses by name, behind the host's address, and the platform's API", async () => {
  await deploy("probe");
  expect(await reach("probe", ["service.example", "169.254.77.2/healthz"])).toEqual(["reached", "reached"]);
  expect(seen.splice(0)).toEqual([`${ADDRESSES.host} -> ${ADDRESSES.public}`]);
});

test("private and link-local ranges, the host and other clones are refused", async () => {
  await deploy("sibling");
  await reach("sibling", []);
  const clones = Array.from({ length: 20 }, (_, index) => `198.18.0.${index + 1}:8080`);
  const theHost = [`${ADDRESSES.host}:8080`, "198.19.0.1:8080", "host.fw.internal:8080"];
  const targets = [ADDRESSES.private, ADDRESSES.linkLocal, ...theHost, ...clones];
  expect(await reach("probe", targets)).toEqual(targets.map(() => REFUSED));
  expect(seen).toEqual([]);
});

test("--allow opens a range and a port, and no wide range includes link-local", async () => {
  await deploy("narrow", "--allow", "10.9.0.0/24:80", "--allow", "host:8080");
  expect(await reach("narrow", [ADDRESSES.private, "host.fw.internal:8080", "10.8.0.1"])).toEqual([
    "reached",
    "reached",
    REFUSED,
  ]);
  await deploy("wide", "--allow", "0.0.0.0/0");
  expect(await reach("wide", [ADDRESSES.private, ADDRESSES.linkLocal])).toEqual(["reached", REFUSED]);
});

test("warm-up is sealed from the internet and from DNS, unless that is lifted", async () => {
  seen.length = 0;
  const samples = [ADDRESSES.public, "service.example"].flatMap((target) => [
    "--warmup",
    JSON.stringify({ targets: [target] }),
  ]);
  const { warnings } = await platform.deploy("sealed.js", PROBE, ...samples);
  expect([warnings.filter((text) => text.includes("tried to use the network")).length, seen]).toEqual([2, []]);
  await platform.deploy("sealed.js", PROBE, ...samples, "--warmup-network");
  expect(seen).not.toEqual([]);
});

test("fw doctor finds a firewall that drops forwarded packets, and its remedy works", async () => {
  const nft = (script) => execFileSync("nft", [script]);
  nft("table inet strict { chain pass { type filter hook forward priority filter; policy drop; }; }");
  onTestFinished(() => void nft("delete table inet strict"));
  const firewall = async () => {
    const { status, stdout } = await platform.fw.run(["doctor", "--json"]);
    return { exit: status, ...JSON.parse(stdout).find(({ name }) => name === "firewall") };
  };
  const found = await firewall();
  expect(found).toMatchObject({ exit: 1, status: "fail", detail: expect.stringContaining("inet strict pass") });
  for (const [, command] of found.remedy.matchAll(/nft '([^']+)'/g)) nft(command);
  expect(await firewall()).toMatchObject({ exit: 0, status: "ok" });
  expect(await reach("probe", [ADDRESSES.public])).toEqual(["reached"]);
});

test("fw down leaves the host's network as it was, and FW_EGRESS=off makes no link at all", async () => {
  const { fw } = platform;
  expect(hostNetwork()).not.toEqual(before);
  await fw.json("down");
  expect(hostNetwork()).toEqual(before);
  fw.env.FW_EGRESS = "off";
  await fw.up();
  expect(hostNetwork()).toEqual(before);
  expect(
    await reach("narrow", [ADDRESSES.public, ADDRESSES.private, "service.example", "host.fw.internal:8080"]),
  ).toEqual([REFUSED, REFUSED, "ENOTFOUND", "reached"]);
});

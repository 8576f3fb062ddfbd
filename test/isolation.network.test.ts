import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { closeSync, writeSync } from "node:fs";
import { createServer } from "node:net";
import { GUEST_NETWORK } from "@fireworks/core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { QemuDriver } from "../packages/sandbox/src/qemu/driver.ts";
import { eventually, hostNetwork, isRunning, usePlatform } from "./support/platform.ts";
import { snapshotsIn } from "./support/restores.ts";
import { openSandboxHost } from "./support/sandbox-host.ts";
import { ADDRESSES, openWorld } from "./support/sealed-world.ts";

const KAFKA_AND_COUCHDB = [9092, 5984];
const ECHO_PORT = 7000;
const stack = new AsyncDisposableStack();
/** The datagrams that the stand-in internet has had. */
const datagrams = [];
let outside: ReturnType<typeof createSocket>;
let reached = 0;

beforeAll(async () => {
  const { world } = await openWorld(stack);
  outside = stack.use(createSocket("udp4"));
  outside.on("message", (text, from) => datagrams.push({ text: String(text), ...from }));
  outside.bind({ fd: world.bindUdp(ADDRESSES.public, ECHO_PORT) });
  execFileSync("ip", ["address", "add", "2001:db8::1/64", "dev", "world", "nodad"]);
  for (const port of KAFKA_AND_COUCHDB) {
    const service = stack.use(createServer((socket) => socket.end(String(++reached))));
    await once(service.listen(port, "::"), "listening");
  }
});
afterAll(() => stack.disposeAsync());

const PROBE = `
  const net = require("net");
  const knock = ([host, port]) => new Promise((done) => {
    const socket = net.connect(port, host).on("error", (error) => done(error.code)).on("connect", () => socket.destroy() && done("reached"));
  });
  const listen = (text) => new Promise((done) => {
    const socket = require("dgram").createSocket("udp4").on("message", (reply) => socket.close() && done({ heard: String(reply) }));
    socket.bind(5555, () => socket.send(text, ${ECHO_PORT}, "${ADDRESSES.public}"));
  });
  exports.main = async ({ targets, text }) => (text ? listen(text) : { outcomes: await Promise.all(targets.map(knock)) });`;

/** A UDP datagram as the guest's NIC would hand it to the tap. */
function frameFrom(source, text) {
  const octets = (address) => address.split(".").map(Number);
  const mac = (address) => address.split(":").map((part) => Number.parseInt(part, 16));
  const header = Buffer.from([
    0x45,
    0,
    0,
    28 + text.length,
    0,
    0,
    0,
    0,
    64,
    17,
    0,
    0,
    ...octets(source),
    ...octets(ADDRESSES.public),
  ]);
  let sum = 0;
  for (let at = 0; at < 20; at += 2) sum += header.readUInt16BE(at);
  header.writeUInt16BE(~((sum & 0xffff) + (sum >> 16)) & 0xffff, 10);
  const udp = [0x15, 0xb3, ECHO_PORT >> 8, ECHO_PORT % 256, 0, 8 + text.length, 0, 0];
  const link = [...Array(10).fill(0), ...mac(GUEST_NETWORK.gatewayMac), ...mac(GUEST_NETWORK.mac), 8, 0];
  return Buffer.concat([Buffer.from(link), header, Buffer.from(udp), Buffer.from(text)]);
}

describe.for(["gvisor", "qemu"])("on %s", (vmm) => {
  const platform = usePlatform({ FW_VMM: vmm, FW_EGRESS: "public", FW_HOST: ADDRESSES.host });

  test("the host's services are out of reach by every address, over IPv4 and IPv6", async () => {
    await platform.deploy("probe.js", PROBE, "--no-warmup", "--fresh", "--spares", "0");
    const { gateway, servicesAddress, hostAddress } = GUEST_NETWORK;
    const hosts = [
      ADDRESSES.host,
      "198.19.0.1",
      "198.18.0.1",
      gateway,
      servicesAddress,
      hostAddress,
      "2001:db8::1",
      `::ffff:${ADDRESSES.host}`,
    ];
    const targets = [...hosts.flatMap((host) => KAFKA_AND_COUCHDB.map((port) => [host, port])), [ADDRESSES.public, 80]];
    const { outcomes } = await platform.fw.call("probe", { targets });
    expect(targets.filter((_, index) => outcomes[index] === "reached")).toEqual([[ADDRESSES.public, 80]]);
    expect(reached).toBe(0);
  });

  test("listening beyond loopback without TLS is warned of", () => {
    expect(platform.log()).toContain("without TLS");
  });

  test("what is sent to a clone that has gone reaches no later one", async () => {
    datagrams.length = 0;
    const say = async (text) => {
      const reply = platform.fw.call("probe", { text });
      const from = await eventually(() => datagrams.find((one) => one.text === text) ?? expect.unreachable());
      return { reply, answer: (words) => outside.send(words, from.port, from.address) };
    };
    const first = await say("first");
    first.answer("for the first");
    expect(await first.reply).toEqual({ heard: "for the first" });
    const second = await say("second");
    first.answer("late, for the first");
    second.answer("for the second");
    expect(await second.reply).toEqual({ heard: "for the second" });
  });

  // Only a tap takes frames that the test writes.
  test.runIf(vmm === "qemu")("a guest cannot pass for another by its address or by its token", async () => {
    const own = new AsyncDisposableStack();
    onTestFinished(() => own.disposeAsync());
    const { guests } = (await openSandboxHost(own, "qemu", { egress: "public" })).sandbox;
    // A function has no raw sockets. This stands for a guest whose kernel has been broken into.
    const [slot, victim] = [own.use(await guests.network.takeSlot()), own.use(await guests.network.takeSlot())];
    const tap = own.adopt(slot.namespace.openTap(GUEST_NETWORK.tap), closeSync);
    datagrams.length = 0;
    for (const source of [victim.address, slot.address, ADDRESSES.host]) writeSync(tap, frameFrom(source, "forged"));
    writeSync(tap, frameFrom(GUEST_NETWORK.address, "honest"));
    await eventually(() => expect(datagrams.map(({ text }) => text)).toEqual(["honest"]));

    const [{ folder }] = snapshotsIn(platform.fw.home);
    const checkpoint = { folder, hasAgent: true, hasFrozenTasks: false };
    const plan = { size: { memoryMb: 256, cpus: 1, diskMb: 0 }, code: folder, allow: [] };
    const { create } = QemuDriver.prototype;
    let firstIdentity: object;
    const spy = vi.spyOn(QemuDriver.prototype, "create").mockImplementation(async function (...args) {
      const vm = await create.apply(this, args);
      return { ...vm, start: (metadata) => vm.start(() => (firstIdentity ??= metadata())) };
    });
    own.defer(() => spy.mockRestore());
    own.use(await guests.restore(checkpoint, plan));
    await expect(guests.restore(checkpoint, plan)).rejects.toMatchObject({ code: "GUEST_PROTOCOL" });
  });

  test("after a kill, fw down removes its own link and rules, and no other installation's", async () => {
    const own = new AsyncDisposableStack();
    onTestFinished(() => own.disposeAsync());
    const { fw } = platform;
    await fw.json("down");
    await openSandboxHost(own, "qemu", { egress: "public" });
    const before = hostNetwork();
    const { pid } = await fw.up();
    expect(hostNetwork()).not.toEqual(before);
    process.kill(pid, "SIGKILL");
    await eventually(() => expect(isRunning(pid)).toBe(false));
    await fw.json("down");
    expect(hostNetwork()).toEqual(before);
  });
});

import { beforeAll, describe, expect, test } from "vitest";
import { RUNS_LONG_CASES } from "./support/long-cases.ts";
import { eventually, jailsIn, recorder, standbysIn, usePlatform } from "./support/platform.ts";

const UNRULY = `
  const fs = require("fs");
  const frame = (header, bodyBytes = 0) => {
    const prefix = Buffer.alloc(8);
    prefix.writeUInt32BE(header.length, 0);
    prefix.writeUInt32BE(bodyBytes, 4);
    fs.writeSync(3, Buffer.concat([prefix, Buffer.from(header)]));
    return new Promise(() => setInterval(() => {}, 1000));
  };
  const deeds = {
    spin() { for (;;); },
    exit: () => process.exit(3),
    hoard() { for (const kept = []; ; ) kept.push(Buffer.alloc(2 ** 24, 1)); },
    fill() { for (let i = 0; ; i++) fs.writeFileSync("/tmp/" + i, Buffer.alloc(2 ** 20, 1)); },
    fork: () => require("child_process").execFileSync("sh", ["-c", "while :; do sleep 999 & done"], { stdio: "ignore" }),
    flood() { for (;;) console.log("x".repeat(1000)); },
    boast: () => ({ text: "x".repeat(7e6) }),
    garble: () => frame("not JSON"),
    invent: () => frame('{"type":"launch"}'),
    overstate: () => frame("{}", 2 ** 31),
  };
  exports.main = async ({ deed, url }) => (url && (await fetch(url)), deeds[deed]?.() ?? { files: fs.readdirSync("/tmp") });`;

const WAITER = "exports.main = async ({ url }) => ({ text: await (await fetch(url)).text() })";

describe.for(RUNS_LONG_CASES ? ["gvisor", "qemu"] : ["gvisor"])("on %s", (vmm) => {
  const platform = usePlatform({ FW_VMM: vmm, FW_LIMIT_LOG_KB: "64" });
  /** In flight in another function's clone throughout. */
  let bystander: { release(): void; reply: Promise<unknown> };

  beforeAll(async () => {
    const { fw } = platform;
    await fw.write({ "unruly.js": UNRULY, "waiter.js": WAITER });
    // On gVisor each process takes about 1 MB, so a smaller clone runs out of memory before it runs out of processes.
    const memoryMb = vmm === "gvisor" ? "1280" : "512";
    await fw.deploy("unruly.js", "--spares", "0", "--disk", "16", "--memory", memoryMb, "--timeout", "120");
    await fw.deploy("unruly.js", "--name", "hasty", "--spares", "0", "--timeout", "3");
  });

  async function expectFailure(reply, status, reason) {
    expect([reply.status, (await reply.json()).reason]).toEqual([status, reason]);
    const record = await platform.fw.json("activation", reply.headers.get("x-fw-activation-id"));
    expect(record.failure.code).toBe(reason);
    return record;
  }

  /** Only the bystander's VM is left, and the function's next call is served. */
  async function expectRecovery(name) {
    const { fw } = platform;
    const jailsOfGuests = () => jailsIn(fw.home).length - standbysIn(fw.home).length;
    await eventually(async () => expect([(await fw.vmmPids()).length, jailsOfGuests()]).toEqual([1, 1]));
    const next = await fw.post(name);
    expect([next.headers.get("x-fw-start"), await next.json()]).toEqual(["snapshot", { files: [] }]);
  }

  test("a killed VMM ends its call alone", async () => {
    const { fw } = platform;
    const held = await recorder({ hold: true, outlivesTest: true });
    const url = `http://host.fw.internal:${held.port}/`;
    await fw.deploy("waiter.js", "--no-warmup", "--spares", "0", "--timeout", "900", "--allow", `host:${held.port}`);
    bystander = { release: held.release, reply: fw.call("waiter", { url }) };
    await eventually(() => expect(held.paths).toHaveLength(1));
    const [spared] = await fw.vmmPids();

    const doomed = fw.post("waiter", { url });
    await eventually(() => expect(held.paths).toHaveLength(2));
    process.kill(
      (await fw.vmmPids()).find((pid) => pid !== spared),
      "SIGKILL",
    );
    await expectFailure(await doomed, 500, "VMM_EXITED");
  });

  test.for([
    ["exit", "FUNCTION_EXITED"],
    ["hoard", "OUT_OF_MEMORY"],
    ["fill", "OUT_OF_SPACE"],
    ["fork", "TOO_MANY_PROCESSES"],
    ["flood", "LOG_FLOOD"],
    ["garble", "GUEST_PROTOCOL"],
    ["invent", "GUEST_PROTOCOL"],
    ["overstate", "GUEST_PROTOCOL"],
  ])("%s ends with %s, and its clone goes", async ([deed, reason]) => {
    const { logs } = await expectFailure(await platform.fw.post("unruly", { deed }), 502, reason);
    expect(logs.join("").length).toBeLessThan(66_000);
    await expectRecovery("unruly");
  });

  test("an oversized result is refused, and an endless loop is ended", async () => {
    const { fw } = platform;
    await expectFailure(await fw.post("unruly", { deed: "boast" }), 502, "RESULT_TOO_LARGE");
    await fw.json("delete", "unruly");
    await expectFailure(await fw.post("hasty", { deed: "spin" }), 504, "FUNCTION_TIMED_OUT");
    await expectRecovery("hasty");
  });

  test("a call that was in flight all the while is unharmed", async () => {
    bystander.release();
    expect(await bystander.reply).toEqual({ text: "ok" });
  });
});

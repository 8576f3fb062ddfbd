import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { ip, NetNamespace } from "../../packages/network/src/net-namespace.ts";
import { CHECKOUT } from "./platform.ts";
import { hostAddon } from "./sandbox-host.ts";

export const SERVICES_ADDRESS = "10.77.0.1";
/** On each host's own loopback, where its functions say that they ran. */
export const WITNESS_PORT = 7000;

export async function openLan(stack: AsyncDisposableStack) {
  await ip(["link add lan up type bridge", `address add ${SERVICES_ADDRESS}/24 dev lan`]);
  stack.defer(() => ip(["link delete lan"]));
}

/** A machine of the cluster: a namespace on the LAN, a home, and `fw serve`. `witness` answers its functions. */
export async function openHost(stack: AsyncDisposableStack, { name, role, number, settings, key, witness }) {
  const namespace = stack.use(new NetNamespace(await hostAddon()));
  const address = `10.77.0.${number}`;
  await ip([`link add ${name} master lan up type veth peer name eth0 netns ${namespace.path}`]);
  await namespace.ip(["link set lo up", "link set eth0 up", `address add ${address}/24 dev eth0`]);
  const server = createServer(witness).listen({
    fd: namespace.listenTcp("127.0.0.1", WITNESS_PORT),
  });
  stack.defer(() => void server.close().closeAllConnections());

  const fw = stack.use(await Installation.create({ ...settings, FW_NAME: name, FW_HOST: address, FW_PORT: "3233" }));
  await fw.write({ "home/secrets.key": key });
  const logFile = join(fw.folder, "serve.log");
  let [child, ended] = [];
  const host = {
    name,
    url: `http://${address}:3233`,
    log: () => readFileSync(logFile, "utf8"),
    async start() {
      const log = openSync(logFile, "a");
      const options = { env: fw.env, stdio: ["ignore", "pipe", log] };
      child = spawn(...namespace.command(join(CHECKOUT, "fw"), ["serve", "--role", role, "--json"]), options);
      closeSync(log);
      ended = once(child, "exit");
      const [ready] = await Promise.race([once(child.stdout, "data"), ended]);
      // What it printed in place of its pid is its error, or else this is its exit status.
      if (!String(ready).includes('"pid"')) throw new Error(`${name} did not start: ${ready}`);
      return JSON.parse(ready);
    },
    /** Resolves with its exit status. */
    async signal(signal) {
      child.kill(signal);
      return (await ended)[0];
    },
    /** Its packets vanish, with no reset to tell either end. */
    cutOff: () => ip([`link set ${name} nomaster`]),
    reconnect: () => ip([`link set ${name} master lan`]),
  };
  stack.defer(async () => child && (await host.signal("SIGTERM")));
  return host;
}

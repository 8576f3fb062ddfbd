import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { temporaryFolder } from "@fireworks/native";
import { decode, encode } from "dns-packet";
import { ip, NetNamespace } from "../../packages/network/src/net-namespace.ts";
import { hostAddon } from "./sandbox-host.ts";

/** Each stands for a kind of address. All lead to one stand-in server. */
export const ADDRESSES = {
  host: "203.0.113.1",
  public: "203.0.113.10",
  private: "10.9.0.10",
  linkLocal: "169.254.10.10",
};

/** These tests change routes and firewalls, and turn egress on. A new namespace has no address that leads anywhere. */
export function requireSealedNamespace() {
  if (execFileSync("ip", ["-oneline", "address", "show", "scope", "global"], { encoding: "utf8" })) {
    throw new Error("Run this suite with its npm script, which gives it a namespace with no uplink.");
  }
}

/** A stand-in internet in a namespace of its own, with a web server and a resolver. `seen` is what the server has had. */
export async function openWorld(stack: AsyncDisposableStack) {
  requireSealedNamespace();
  const world = stack.use(new NetNamespace(await hostAddon()));
  const { host, ...own } = ADDRESSES;
  await ip(["link set lo up", `link add world up type veth peer name eth0 netns ${world.path}`]);
  stack.defer(() => ip(["link delete world"]));
  await world.ip(["link set eth0 up", ...Object.values(own).map((address) => `address add ${address}/24 dev eth0`)]);
  await ip([`address add ${host}/24 dev world`, `route add default via ${own.public}`]);

  const seen = [];
  const web = createServer((request, response) => {
    seen.push(`${request.socket.remoteAddress} -> ${request.socket.localAddress}`);
    response.end("reached");
  }).listen({ fd: world.listenTcp("0.0.0.0", 80) });
  stack.defer(() => void web.close().closeAllConnections());

  const resolver = stack.use(createSocket("udp4"));
  resolver.on("message", (message, { address, port }) => {
    const { id, questions } = decode(message);
    const answers = questions
      .filter(({ type }) => type === "A")
      .map(({ name }) => ({ type: "A", name, data: own.public }));
    resolver.send(encode({ type: "response", flags: 0x180, id, questions, answers }), port, address);
  });
  resolver.bind({ fd: world.bindUdp(own.public, 53) });
  const resolvConf = join(await temporaryFolder(stack, "/var/tmp"), "resolv.conf");
  writeFileSync(resolvConf, `nameserver ${own.public}\n`);
  execFileSync("mount", ["--bind", resolvConf, "/etc/resolv.conf"]);
  stack.defer(() => void execFileSync("umount", ["/etc/resolv.conf"]));

  const onTheHost = createServer((_, response) => response.end("reached"));
  stack.defer(() => void onTheHost.close().closeAllConnections());
  await once(onTheHost.listen(8080, "0.0.0.0"), "listening");
  return { seen, world };
}

import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** For a server that cannot choose its own. */
export async function freePort(): Promise<number> {
  await using server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** What a benchmark's functions call in place of the cloud's services, and how they are told of it. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

/** With these, an AWS client asks nobody for credentials. */
export const AWS_VARIABLES = {
  AWS_ACCESS_KEY_ID: "benchmark",
  AWS_SECRET_ACCESS_KEY: "benchmark",
  AWS_REGION: "us-east-1",
  AWS_DEFAULT_REGION: "us-east-1",
  AWS_EC2_METADATA_DISABLED: "true",
};

/** Answers every request with `text`, on the host's loopback. Returns the port. */
export async function serveText(stack: AsyncDisposableStack, text: string): Promise<number> {
  const server = stack.use(createServer((_, response) => response.end(text)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** The flags of `fw deploy` that set these variables, and open these ports of the host. */
export function flagsToReach(variables: Record<string, string>, ports: number[]): string[] {
  return [
    ...Object.entries(variables).flatMap((variable) => ["--env", variable.join("=")]),
    ...ports.flatMap((port) => ["--allow", `host:${port}`]),
  ];
}

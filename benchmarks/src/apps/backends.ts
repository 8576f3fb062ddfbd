/** The services that the applications call, on the host's loopback. */
import { GUEST_NETWORK } from "@fireworks/core";
import { startPostgres } from "@fireworks/deploy";
import { AWS_VARIABLES, flagsToReach, serveText } from "../stand-ins.ts";
import type { BenchOptions } from "../suites/suite.ts";
import { PRODUCTS_SQL, S3_OBJECT } from "./catalogue.ts";

export interface Backends {
  /** The environment in which a process of the host finds them. */
  variables: Record<string, string>;
  /** The flags with which a function finds them. */
  flags: string[];
}

export async function startBackends(stack: AsyncDisposableStack, { settings, say }: BenchOptions): Promise<Backends> {
  const postgres = stack.use(await startPostgres(settings, say));
  await postgres.query(PRODUCTS_SQL);
  const s3Port = await serveText(stack, S3_OBJECT);
  const variablesFor = (host: string): Record<string, string> => ({
    ...AWS_VARIABLES,
    NODE_ENV: "production",
    DATABASE_URL: `postgresql://postgres@${host}:${postgres.port}/postgres`,
    S3_URL: `http://${host}:${s3Port}`,
  });
  return {
    variables: variablesFor("127.0.0.1"),
    flags: flagsToReach(variablesFor(GUEST_NETWORK.hostName), [postgres.port, s3Port]),
  };
}

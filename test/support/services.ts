import { execFileSync } from "node:child_process";
import { Installation } from "@fireworks/benchmarks";
import { afterAll, beforeAll } from "vitest";
import { requireSealedNamespace } from "./sealed-world.ts";

/** Real services for the file's tests, by `fw services up`. `variables` are there once they run. */
export function useServices(words: string[] = [], prepare = async (_host: Installation) => {}) {
  const services = {
    host: undefined as Installation,
    variables: {} as Record<string, string>,
    up: (name) => services.host.json("services", "up", name),
    down: (name) => services.host.json("services", "down", name),
  };
  beforeAll(async () => {
    requireSealedNamespace();
    execFileSync("ip", ["link", "set", "lo", "up"]);
    services.host = await Installation.create();
    await prepare(services.host);
    services.variables = await services.host.json("services", "up", ...words);
  });
  afterAll(async () => {
    await using host = services.host;
    await host?.json("services", "down");
  });
  return services;
}

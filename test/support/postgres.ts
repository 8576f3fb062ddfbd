import { parseSettings } from "@fireworks/core";
import { startPostgres } from "@fireworks/deploy";
import { beforeAll } from "vitest";

/** A real PostgreSQL on loopback for the file's tests. `port` and `query` are there once they run. */
export function usePostgres() {
  const postgres = { port: 0, query: async (_sql: string) => "" };
  beforeAll(async () => {
    const server = await startPostgres(parseSettings(process.env), console.error);
    Object.assign(postgres, { port: server.port, query: server.query });
    return () => server[Symbol.asyncDispose]();
  });
  return postgres;
}

/** Empty databases on loopback, for the functions of benchmarks and tests to talk to. */
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Settings } from "@fireworks/core";
import { run } from "@fireworks/native";
import { ensureEnvironment, type Say } from "../host/toolchain.ts";
import { freePort } from "./free-port.ts";

export interface ScratchDatabase extends AsyncDisposable {
  port: number;
}

export interface ScratchPostgres extends ScratchDatabase {
  /** Returns the rows as plain text. */
  query(sql: string): Promise<string>;
}

/** The user `postgres` needs no password. */
export async function startPostgres(settings: Settings, say: Say): Promise<ScratchPostgres> {
  const programs = join(await ensureEnvironment(settings, say, "postgres"), "bin");
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(await mkdtempDisposable(join(tmpdir(), "fw-postgres-"))).path;
  const port = await freePort();
  const administer = async (name: string, ...args: string[]): Promise<void> => {
    const program = join(programs, name);
    const all = ["-D", folder, ...args];
    // PostgreSQL refuses to run as root, and no other user can read root's cache.
    if (process.getuid?.() === 0) await run("unshare", ["--user", "--map-user=65534", program, ...all]);
    else await run(program, all);
  };
  await administer("initdb", "--no-sync", "--auth=trust", "--username=postgres");
  await administer("pg_ctl", "start", "--wait", "--log", join(folder, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ''`);
  stack.defer(() => administer("pg_ctl", "stop", "--mode=immediate"));

  const psql = ["-h", "127.0.0.1", "-p", String(port), "-U", "postgres", "-Atc"];
  const query = async (sql: string): Promise<string> => (await run(join(programs, "psql"), [...psql, sql])).trim();
  const undo = stack.move();
  return { port, query, [Symbol.asyncDispose]: () => undo.disposeAsync() };
}

/** It keeps nothing on disk. */
export async function startRedis(settings: Settings, say: Say): Promise<ScratchDatabase> {
  const programs = join(await ensureEnvironment(settings, say, "redis"), "bin");
  const port = await freePort();
  const address = ["--port", String(port), "--bind", "127.0.0.1"];
  await run(join(programs, "redis-server"), [...address, "--save", "", "--daemonize", "yes", "--pidfile", ""]);
  const stop = async (): Promise<void> => {
    await run(join(programs, "redis-cli"), ["-p", String(port), "shutdown", "nosave"]);
  };
  return { port, [Symbol.asyncDispose]: stop };
}

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll } from "vitest";

/** A real PostgreSQL on loopback for the file's tests. `port` is there once they run. */
export function usePostgres() {
  const postgres = { port: 0, query: (_sql: string) => "" };
  beforeAll(async () => {
    const installer = join(import.meta.dirname, "../../deploy/conda-env.sh");
    const programs = join(String(execFileSync(installer, ["postgres"], { timeout: 500_000 })).trim(), "bin");
    using stack = new DisposableStack();
    const folder = stack.use(mkdtempDisposableSync(join(tmpdir(), "fw-postgres-"))).path;
    // PostgreSQL refuses to run as root, and no other user can read root's cache.
    const launcher = process.getuid() === 0 ? ["unshare", "--user", "--map-user=65534"] : [];
    const run = (program, ...args) => {
      const [file, ...rest] = [...launcher, join(programs, program), "-D", folder, ...args];
      execFileSync(file, rest, { stdio: "ignore", timeout: 60_000 });
    };
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address();
    await once(probe.close(), "close");

    run("initdb", "--no-sync", "--auth=trust", "--username=postgres");
    run("pg_ctl", "start", "--wait", "-o", `-p ${port} -h 127.0.0.1 -k ''`);
    stack.defer(() => run("pg_ctl", "stop", "--mode=immediate"));
    const psql = ["-h", "127.0.0.1", "-p", String(port), "-U", "postgres", "-Atc"];
    const query = (sql) => String(execFileSync(join(programs, "psql"), [...psql, sql], { timeout: 60_000 })).trim();
    Object.assign(postgres, { port, query });
    const undo = stack.move();
    return () => undo.dispose();
  });
  return postgres;
}

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { PACKAGE } from "./build-agent.ts";
import { loaded, useAgent } from "./guest.ts";

useAgent();

let url: string;

beforeAll(async () => {
  const prefix = execFileSync(path.join(PACKAGE, "../../deploy/conda-env.sh"), ["postgres"], { timeout: 500_000 });
  using stack = new DisposableStack();
  const folder = stack.use(mkdtempDisposableSync(path.join(tmpdir(), "fw-postgres-"))).path;
  // PostgreSQL refuses to run as root, and no other user can read root's cache.
  const launcher = process.getuid() === 0 ? ["unshare", "--user", "--map-user=65534"] : [];
  const run = (program: string, ...args: string[]) => {
    const [file, ...rest] = [...launcher, path.join(String(prefix).trim(), "bin", program), "-D", folder, ...args];
    execFileSync(file, rest, { stdio: "ignore", timeout: 60_000 });
  };
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");

  run("initdb", "--no-sync", "--auth=trust", "--username=postgres");
  run("pg_ctl", "start", "--wait", "-o", `-p ${port} -h 127.0.0.1 -k ''`);
  stack.defer(() => run("pg_ctl", "stop", "--mode=immediate"));
  url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
  const undo = stack.move();
  return () => undo.dispose();
});

const POOL = "const db = new pg.Pool(settings);";
const CLIENT = "let db; const connect = () => (db = new pg.Client(settings)).connect(); await connect();";

const withPg = (setUp: string) =>
  loaded(
    {
      "a.mjs": `import pg from "pg"; import { afterRestore, beforeSnapshot } from "fireworks";
        const settings = { connectionString: "${url}" }; ${setUp}
        export const main = async () => (await db.query("select pg_backend_pid()")).rows[0]`,
    },
    { packages: ["pg"] },
  );

test.each([
  ["a pool", POOL, 1],
  ["a pool that the load used", `${POOL} await db.query("select 1");`, 1],
  ["a client that a hook opens again", `${CLIENT} afterRestore(connect);`, 1],
  ["a client that hooks close and open", `${CLIENT} beforeSnapshot(() => db.end()); afterRestore(connect);`, 0],
])("%s answers the first query after a restore on a new connection", async (_name, setUp, warnings) => {
  const guest = await withPg(setUp);
  const before = await guest.call({}, { warmup: true });
  expect(await guest.ask({ type: "hooks", phase: "before-snapshot", env: {} })).toEqual({ type: "done" });
  expect((await guest.snapshot()).warnings).toHaveLength(warnings);
  expect(await guest.ask({ type: "hooks", phase: "after-restore", env: {} })).toEqual({ type: "done" });

  const first = await guest.invoke();
  expect(first).toMatchObject({ status: "success", pending: false });
  expect(first.value).not.toEqual(before);
  expect(await guest.call()).toEqual(first.value);
  expect(guest.logs).toBe("");
});

test("a client with no hook fails each call at once, and the clone lives on", async () => {
  const guest = await withPg(CLIENT);
  expect((await guest.snapshot()).warnings).toEqual([expect.stringContaining("afterRestore")]);
  for (const _ of [1, 2]) expect((await guest.invoke()).value.error).toContain("not queryable");
});

import { expect, test } from "vitest";
import { usePostgres } from "../../../test/support/postgres.ts";
import { loaded, useAgent } from "./guest.ts";

useAgent();
const postgres = usePostgres();

const POOL = "const db = new pg.Pool(settings);";
const CLIENT = "let db; const connect = () => (db = new pg.Client(settings)).connect(); await connect();";

const withPg = (setUp: string) =>
  loaded(
    {
      "a.mjs": `import pg from "pg"; import { afterRestore, beforeSnapshot } from "fireworks";
        const settings = { connectionString: "postgresql://postgres@127.0.0.1:${postgres.port}/postgres" }; ${setUp}
        export const main = async () => (await db.query("select pg_backend_pid()")).rows[0]`,
    },
    { packages: ["pg"], isWatched: true },
  );

test.each([
  ["a pool", POOL, 0],
  ["a pool that the load used", `${POOL} await db.query("select 1");`, 0],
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

test("a lone client is an obstacle, and a pool is none", async () => {
  const obstaclesOf = async (setUp) => (await (await withPg(setUp)).ask({ type: "inspect" })).obstacles;
  expect(await obstaclesOf(CLIENT)).toMatchObject([{ kind: "connection", subject: `127.0.0.1:${postgres.port}` }]);
  expect(await obstaclesOf(`${POOL} await db.query("select 1");`)).toEqual([]);
});

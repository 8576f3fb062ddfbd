import { expect, test } from "vitest";
import { usePlatform } from "./support/platform.ts";
import { usePostgres } from "./support/postgres.ts";

const postgres = usePostgres();
const platform = usePlatform();

const withPg = (body) => ({
  "package.json": '{"type":"module","dependencies":{"pg":"8.23.1"}}',
  "index.js": `import pg from "pg"; import { afterRestore, beforeSnapshot } from "fireworks";
    const settings = { connectionString: process.env.DATABASE };
    ${body}
    export const main = async () => (await db.query("select pg_backend_pid() as pid, pg_sleep(0.2)")).rows[0];`,
});

const withPsycopg = (body) => ({
  "requirements.txt": "psycopg[binary]==3.3.11\npsycopg-pool==3.3.4\n",
  "main.py": `import os, fireworks, psycopg, psycopg_pool\nURL = os.environ["DATABASE"]\n${body}`,
});

const FUNCTIONS = {
  "pg-pool": withPg('const db = new pg.Pool(settings); await db.query("select 1");'),
  "pg-hooks": withPg(`let db; const connect = () => (db = new pg.Client(settings)).connect();
    await connect(); beforeSnapshot(() => db.end()); afterRestore(connect);`),
  "pg-lone": withPg("const db = new pg.Client(settings); await db.connect();"),
  "psycopg-lone": withPsycopg(`db = psycopg.connect(URL, autocommit=True)
def main(params):
    return {"pid": db.execute("select pg_backend_pid()").fetchone()[0]}
`),
  "psycopg-pool": withPsycopg(`pool = psycopg_pool.ConnectionPool(URL, min_size=1, open=True)
pool.wait()
def main(params):
    with pool.connection() as db:
        return {"pid": db.execute("select pg_backend_pid()").fetchone()[0]}
`),
  "psycopg-hooks": withPsycopg(`db = psycopg.connect(URL, autocommit=True)
fireworks.before_snapshot(lambda: db.close())
@fireworks.after_restore
def connect():
    global db
    db = psycopg.connect(URL, autocommit=True)
def main(params):
    return {"pid": db.execute("select pg_backend_pid()").fetchone()[0]}
`),
};

function deploy(name, files, ...flags) {
  const database = `DATABASE=postgresql://postgres@host.fw.internal:${postgres.port}/postgres?application_name=${name}`;
  return platform.deploy(name, files, "--env", database, "--allow", `host:${postgres.port}`, "--spares", "0", ...flags);
}

const cases = Object.keys(FUNCTIONS).flatMap((name) => [
  [name, []],
  [name, ["--warmup-network"]],
]);

test.for(cases)("%s %j: every clone gets a connection of its own", async ([name, flags]) => {
  const { snapshot } = await deploy(name, FUNCTIONS[name], "--fresh", ...flags);
  expect(snapshot.stage === "post-import", snapshot.reason).toBe(name.endsWith("lone"));
  const results = await Promise.all([1, 2, 3].map(() => platform.fw.call(name)));
  expect(new Set(results.map(({ pid }) => pid)).size).toBe(3);
});

test("--max-clones bounds the connections", async () => {
  await deploy("bounded", FUNCTIONS["pg-hooks"], "--max-clones", "2", "--no-warmup");
  const results = await Promise.all(Array.from({ length: 12 }, () => platform.fw.call("bounded")));
  expect(new Set(results.map(({ pid }) => pid)).size).toBe(2);
  expect(await postgres.query("select count(*) from pg_stat_activity where application_name = 'bounded'")).toBe("2");
});

import { execFileSync } from "node:child_process";
import { Readable } from "node:stream";
import { FwError } from "@fireworks/core";
import { describe, expect, test, vi } from "vitest";
import { failedOutcome, outcome } from "../../controller/test/scripted-invoker.ts";
import { shellWord } from "../src/format.ts";
import { fw, remotePlatform } from "./fw.ts";

describe("deploy", () => {
  test("shows stages on stderr, and the report with a curl line on stdout", async () => {
    const { hello, controller } = await remotePlatform();
    const { stdout, stderr } = await fw("deploy", hello, "--warmup", `{"name":"O'Hara"}`);
    expect(stderr).toMatch(/^Deploying hello \(nodejs, 18 bytes\)\n +load +12 ms\n$/);
    expect(stdout.replaceAll(controller.url, "URL")).toMatchInlineSnapshot(`
      "hello 0.0.1 is live
        entry     main (openwhisk style)
        snapshot  post-jit, 3.0 MB
        compiled  main
        skipped   helper: never called
        url       URL/fn/hello

      curl -H "Authorization: Bearer $FW_KEY" -H 'Content-Type: application/json' -d '{"name":"O'\\''Hara"}' URL/fn/hello
      "
    `);
    expect((await fw("deploy", hello, "--json", "--name", "a b")).json).toMatchObject({
      name: "a b",
      version: "0.0.1",
      url: `${controller.url}/fn/a%20b`,
      warnings: [],
      snapshot: { stage: "post-jit", bytes: 3145728 },
      jit: { compiled: ["main"] },
    });
  });

  test("passes every flag on, and the next deploy inherits none", async () => {
    const { hello, folder, built, store, api } = await remotePlatform({
      "sample.json": Buffer.from('\uFEFF{"n":2.0}\r\n', "utf16le"),
      vars: '\uFEFFA=file\r\n# note\r\nexport B="two words"\r\n',
    });
    for (const name of ["S", "T"]) await store.secrets.set("guest", name, "value");
    await fw("deploy", hello);
    const plain = built();
    const flags = `--handler run --style lambda --warmup-network --no-jit --fresh --spares 0 --memory 512 --cpus 2
      --disk 64 --timeout 1.5 --max-clones 3 --retries 2 --param n -1.0 --param zip 007 --param flag --fresh
      --env A=x=y --secret S --secret T:load --public --allow host:5432 --allow 10.0.0.0/8 --warmup {"n":1}`;
    const files = ["--warmup", `@${folder}/sample.json`, "--env-file", `${folder}/vars`];
    expect((await fw("deploy", ...flags.split(/\s+/), ...files, hello)).status).toBe(0);
    expect(built()).toMatchObject({
      handler: "run",
      style: "lambda",
      jit: false,
      fresh: true,
      spares: 0,
      timeoutMs: 1500,
      maxClones: 3,
      size: { memoryMb: 512, cpus: 2, diskMb: 64 },
      allow: ["host:5432", "10.0.0.0/8"],
      parameters: '{"n":-1.0,"zip":"007","flag":"--fresh"}',
      env: { A: "x=y", B: "two words" },
      warmup: { samples: ['{"n":1}', '{"n":2.0}'], network: true },
      secrets: [
        { name: "S", atLoad: false },
        { name: "T", atLoad: true },
      ],
    });
    expect((await api("GET", "actions/hello")).json.options).toMatchObject({ public: true, retries: 2 });

    await fw("deploy", hello, "--no-warmup");
    expect(built()).toEqual({
      ...plain,
      id: built().id,
      version: "0.0.3",
      warmup: { samples: [], network: false, isAsked: true },
    });
    expect((await api("GET", "actions/hello")).json.public).toBe(false);
  });

  test("points to the folder when a lone file misses an import", async () => {
    const { hello, folder, invoker } = await remotePlatform();
    invoker.onBuild = () => Promise.reject(new FwError("LOAD_FAILED", "hello.js:1: Cannot find module './lib'"));
    expect((await fw("deploy", hello)).stderr).toContain(`fw deploy '${folder}' --entry hello.js`);
    expect((await fw("deploy", folder)).stderr).not.toContain("--entry");
  });

  test("exits 2 for wrong usage and 1 for a failure, with the cause", async () => {
    const { hello, folder, invoker } = await remotePlatform();
    const misuses = [
      "--memory 1",
      "--cpus 1.5",
      "--timeout x",
      "--env A",
      "--allow any",
      "--warmup {",
      "--param k",
      "--name a/b/c",
      "--nope",
    ];
    for (const flags of misuses) {
      const json = { error: expect.stringContaining(flags.split(" ")[0]) };
      expect(await fw("deploy", "--json", hello, ...flags.split(" "))).toMatchObject({ status: 2, json });
    }
    expect(await fw("deploy", `${folder}/absent.js`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no such file"),
    });
    invoker.onBuild = () => Promise.reject(new FwError("BAD_SOURCE", "hello.js:3: Unexpected token"));
    const failed = await fw("deploy", hello, "--json");
    expect(failed).toMatchObject({ status: 1, json: { reason: "BAD_SOURCE" } });
    expect(failed.stderr).toMatch(/error: hello.js:3: Unexpected token\nFix the code and deploy again.\n$/);
  });
});

test("invoke and activation print the result as the function wrote it", async () => {
  const { hello, invoker } = await remotePlatform();
  await fw("deploy", hello);
  const text = '{"z":1.0,"1":9007199254740993,"result":{}}';
  invoker.onCall = async ({ input }) => outcome({ result: input, logs: ['a log with ,"result": in it'] });
  expect(await fw("invoke", "hello", text)).toMatchObject({ status: 0, stdout: `${text}\n` });
  expect((await fw("invoke", "hello", text, "--json")).stdout).toContain(`"result":${text}`);
  const id = (await fw("invoke", "hello", text, "--async")).stdout.trim();
  expect((await fw("activation", id)).stdout).toContain(`in it\nresult: ${text}\n`);
});

test("invoke exits 1 with the cause and the remedy when the function fails", async () => {
  const { hello, invoker } = await remotePlatform();
  await fw("deploy", hello);
  invoker.onCall = async () => failedOutcome("FUNCTION_TIMED_OUT", "too slow");
  expect(await fw("invoke", "hello")).toMatchObject({
    status: 1,
    stdout: '{"error":"too slow"}\n',
    stderr: "error: hello failed: too slow\nDeploy with a longer --timeout.\n",
  });
  expect(await fw("invoke", "hello", "--json")).toMatchObject({ status: 1, json: { response: { success: false } } });
  for (const name of ["absent", "..", "a?c"]) {
    expect((await fw("invoke", name, "--json")).json.error).toBe(`There is no function named "${name}".`);
  }
});

test("list, logs, versions, rollback and delete follow a function's life", async () => {
  const { hello, invoker } = await remotePlatform();
  invoker.onCall = async ({ input }) => outcome({ logs: [`got ${input}`] });
  expect((await fw("logs", "hello")).status).toBe(1);
  await fw("deploy", hello);
  await fw("deploy", hello);
  for (const n of [1, 2, 3]) await fw("invoke", "hello", `{"n":${n}}`);
  expect((await fw("logs", "hello", "-n", "2")).stdout.match(/^got.*/gm)).toEqual(['got {"n":2}', 'got {"n":3}']);
  expect((await fw("logs", "hello", "--json")).json).toHaveLength(3);
  expect((await fw("rollback", "hello")).stdout).toBe("hello 0.0.1 is live\n");
  expect((await fw("versions", "hello")).stdout).toMatch(/^0\.0\.1 .* live$/m);
  expect((await fw("list", "--json")).json).toMatchObject([{ name: "hello", version: "0.0.1" }]);
  await fw("delete", "hello");
  expect((await fw("list", "--json")).json).toEqual([]);
});

test("secret set takes stdin less one line ending", async () => {
  const { store } = await remotePlatform();
  for (const [given, stored] of [
    ["é\n\n", "é\n"],
    ["\uFEFF a \r\n", " a "],
  ]) {
    vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(given)], { objectMode: false }));
    expect((await fw("secret", "set", "TOKEN")).status).toBe(0);
    expect(await store.secrets.reveal("guest", ["TOKEN"])).toEqual({ TOKEN: stored });
  }
  expect((await fw("secret", "list", "--json")).json).toMatchObject([{ name: "TOKEN" }]);
  await fw("secret", "delete", "TOKEN");
  expect(await store.secrets.list("guest")).toEqual([]);
});

test("a wrong key or a stopped remote platform is named", async () => {
  const { stop, controller } = await remotePlatform();
  vi.stubEnv("FW_KEY", "a:b");
  expect((await fw("list", "--json")).json.reason).toBe("UNAUTHORIZED");
  await stop();
  expect(await fw("list")).toMatchObject({ status: 1, stderr: expect.stringContaining(controller.url) });
});

test("a shell reads a quoted word back unchanged", () => {
  const words = ["plain", "it's", '$(x) `y` "z"', "a\nb", "*", "", "é;&"];
  const script = `printf '%s\\0' ${words.map(shellWord).join(" ")}`;
  expect(execFileSync("sh", { input: script }).toString().split("\0")).toEqual([...words, ""]);
});

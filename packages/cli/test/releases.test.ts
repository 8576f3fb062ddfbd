import { describe, expect, test, vi } from "vitest";
import { failedOutcome, outcome } from "../../controller/test/scripted-invoker.ts";
import { fw, remotePlatform } from "./fw.ts";

const sharesOf = async (name) =>
  (await fw("versions", name, "--json")).json.map(({ version, weight }) => `${version} ${weight}`);

describe("config", () => {
  test("changes only what is given, on the same bundle, and prints the settings", async () => {
    const { hello, invoker, built } = await remotePlatform();
    const flags = ["--public", "--no-jit", "--memory", "512", "--env", "A=1", "--env", "B=1", "--cron", "0 3 * * *"];
    await fw("deploy", hello, ...flags, "--param", "one", "1.0", "--param", "two", "2", "--warmup", '{"n":1.0}');
    const first = built();
    const changed = await fw("config", "hello", "--env", "B=hunter2", "--unset", "param.two", "--timeout", "5");
    expect(changed.stdout).toBe("hello 0.0.2 is live\n");
    expect(changed.stderr).toMatch(/timeout changes \(from 60 to 5\)\n.*env.B changes\n.*param.two is dropped\n/);
    expect(invoker.received("build").at(-1).reuse.bundleOf).toBe(first.id);
    expect(built()).toEqual({
      ...first,
      id: built().id,
      version: "0.0.2",
      env: { A: "1", B: "hunter2" },
      parameters: '{"one":1.0}',
      timeoutMs: 5000,
    });
    await fw("config", "hello", "--unset", "public", "--unset", "memory");
    expect((await fw("config", "hello", "--env", "A=1")).stdout).toBe("hello 0.0.3 stays live\n");
    expect((await fw("config", "hello", "--json")).json.settings).toEqual({
      memory: "256",
      timeout: "5",
      jit: "false",
      warmup: '{"n":1.0}',
      cron: "0 3 * * *",
      "env.A": "1",
      "env.B": "hunter2",
      "param.one": "1.0",
    });
  });

  test("loses none of several changes that are made at once", async () => {
    const { hello, api, built } = await remotePlatform();
    await fw("deploy", hello);
    await Promise.all(
      ["A", "B", "C"].map((name) => api("POST", "settings/hello", { options: { env: { [name]: "1" } } })),
    );
    expect(built().env).toEqual({ A: "1", B: "1", C: "1" });
  });

  test.for([
    [["--apt", "curl"], "--apt needs the source"],
    [["--unset", "env.TYPO"], 'no setting "env.TYPO"'],
    [["--cron", "* * * * *", "--no-promote"], "no part of a version"],
  ])("refuses %j, and changes nothing", async ([flags, message]) => {
    const { hello } = await remotePlatform();
    await fw("deploy", hello);
    expect(await fw("config", "hello", ...flags)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
    expect(await sharesOf("hello")).toEqual(["0.0.1 100"]);
  });

  test("a deploy names each setting that it changes or drops, but no variable's value", async () => {
    const { hello } = await remotePlatform();
    await fw("deploy", hello, "--public", "--memory", "512", "--env", "TOKEN=hunter2", "--cron", "0 3 * * *");
    const { stderr } = await fw("deploy", hello, "--retries", "2");
    expect(stderr.match(/hello: .*/g)).toEqual([
      "hello: memory changes (from 512 to 256)",
      "hello: public is dropped (it was true)",
      "hello: env.TOKEN is dropped",
      "hello: retries is set (2)",
      "hello: a schedule is dropped",
    ]);
  });
});

describe("promote", () => {
  async function staged(...flags) {
    const platform = await remotePlatform();
    platform.invoker.onCall = async ({ facts }) => outcome({ result: JSON.stringify({ version: facts.version }) });
    await fw("deploy", platform.hello, "--public");
    const { json } = await fw("deploy", platform.hello, "--no-promote", "--json", ...flags);
    const versionAt = async (path) => (await platform.ingress("GET", path)).json.version;
    return { ...platform, url: json.url, versionAt };
  }

  test("a version is tried with the key, takes a share, and then all; a rollback undoes each step", async () => {
    const { url, versionAt, request, bearer, hello } = await staged("--public");
    expect(url).toMatch(/\/fn\/hello@0.0.2$/);
    expect([await versionAt("hello"), await versionAt("hello@0.0.2/a/path")]).toEqual(["0.0.1", "0.0.2"]);
    expect((await request("GET", "/fn/hello@0.0.2")).status).toBe(401);
    expect((await fw("invoke", "hello@0.0.9")).stderr).toMatch(/no version 0.0.9.\nIts versions are 0.0.2, 0.0.1/);

    await fw("promote", "hello", "0.0.2", "--weight", "25%");
    await fw("deploy", hello, "--no-promote", "--public");
    expect(await sharesOf("hello")).toEqual(["0.0.3 0", "0.0.2 25", "0.0.1 75"]);
    const random = vi.spyOn(Math, "random").mockReturnValue(0.249);
    expect([await versionAt("hello"), await versionAt("hello@0.0.1")]).toEqual(["0.0.2", "0.0.1"]);
    random.mockReturnValue(0.25);
    expect(await versionAt("hello")).toBe("0.0.1");
    random.mockRestore();
    expect((await fw("activations", "--at-version", "0.0.2", "--json")).json).toHaveLength(2);
    const { text } = await request("GET", "/metrics", undefined, { authorization: bearer });
    expect(text).toContain('fw_calls_total{namespace="guest",function="hello",version="0.0.2",outcome="success"} 2');

    await fw("rollback", "hello");
    expect(await sharesOf("hello")).toEqual(["0.0.3 0", "0.0.2 0", "0.0.1 100"]);
    for (const version of ["0.0.3", "0.0.2"]) await fw("promote", "hello", version);
    expect(await versionAt("hello")).toBe("0.0.2");
    expect((await fw("rollback", "hello")).stdout).toBe("hello 0.0.3 is live\n");
  });

  test("versions that are called differently share no calls, and a first version cannot wait", async () => {
    const { hello } = await staged();
    expect((await fw("promote", "hello", "0.0.2", "--weight", "5")).stderr).toContain("differ in: public.");
    expect((await fw("deploy", hello, "--name", "new", "--no-promote")).stderr).toContain("has no live version");
    expect(await sharesOf("hello")).toEqual(["0.0.2 0", "0.0.1 100"]);
  });

  test("a secret that only the version with a share uses is not deleted", async () => {
    const { api } = await staged();
    await api("PUT", "secrets/TOKEN", "value");
    await fw("config", "hello", "--secret", "TOKEN", "--no-promote");
    await fw("promote", "hello", "0.0.3", "--weight", "5");
    expect((await fw("secret", "delete", "TOKEN")).stderr).toContain("is used by hello.");
  });

  test("a function whose name ends like a version is itself", async () => {
    const { hello, ingress } = await staged();
    await fw("deploy", hello, "--name", "hello@0.0.2");
    expect((await ingress("GET", "hello@0.0.2")).json.version).toBe("0.0.1");
  });
});

describe("replay", () => {
  async function withFailures(inputs, ...flags) {
    const platform = await remotePlatform();
    const { invoker, api, hello } = platform;
    await fw("deploy", hello, ...flags);
    const echo = invoker.onCall;
    invoker.onCall = async () => failedOutcome("FUNCTION_EXITED", "not yet");
    const ids = [];
    for (const input of inputs) {
      ids.push((await api("POST", "actions/hello", input)).json.activationId);
      await expect.poll(async () => (await api("GET", `activations/${ids.at(-1)}`)).status).toBe(200);
    }
    return { ...platform, ids, mend: () => Object.assign(invoker, { onCall: echo }) };
  }

  test("gives the live version the caller's input, which is kept encrypted, and never repeats a success", async () => {
    const { ids, mend, store, api } = await withFailures(['{"card":"4242-4242","n":1.0}'], "--param", "db", "old");
    const stored = await store.activations.get("guest", ids[0]);
    expect(JSON.stringify(stored) + atob(stored.sealedInput)).not.toContain("4242-4242");
    expect((await api("GET", `activations/${ids[0]}`)).text).not.toContain(stored.sealedInput);
    const again = await fw("replay", ids[0], "--json");
    expect([again.status, again.json.replayOf]).toEqual([1, ids[0]]);

    mend();
    await fw("config", "hello", "--param", "db", "new");
    expect((await fw("replay", ids[0])).stdout).toContain('result: {"db":"new","card":"4242-4242","n":1.0}');
    expect((await fw("replay", ids[0])).stderr).toContain("has been replayed, and that succeeded");
  });

  test("takes filters, and runs each piece of work once however often it is asked", async () => {
    const { ids, mend, invoker, api } = await withFailures([{ n: 1 }, { n: 2 }, ""]);
    const blocking = (await api("POST", "actions/hello?blocking=true", { n: 4 })).json.activationId;
    expect((await fw("replay", blocking)).stderr).toContain("has no input kept");
    await fw("replay", ids[0]);
    mend();
    invoker.messages.length = 0;
    await Promise.all([1, 2].map(() => api("POST", `activations/${ids[1]}/replay?wait=true`)));
    const { json, status } = await fw("replay", "hello", "--since", "5m", "--grep", "NOT YET", "--json");
    expect([status, json.map(({ response }) => response.result)]).toEqual([0, [{ n: 1 }, {}]]);
    expect((await fw("replay", "hello", "--json")).json).toEqual([]);
    expect(invoker.received("invoke").map(({ input }) => input)).toEqual(['{"n":2}', '{"n":1}', "{}"]);
  });

  test("starts a failed sequence again from its own input, and a web app from its body", async () => {
    const { mend, api, hello, invoker } = await withFailures([]);
    await fw("deploy", hello, "--name", "site", "--style", "http");
    await fw("sequence", "both", "hello", "hello");
    const ids = [];
    for (const name of ["both", "site"]) ids.push((await api("POST", `actions/${name}`, { n: 1 })).json.activationId);
    for (const id of ids) await expect.poll(async () => (await api("GET", `activations/${id}`)).status).toBe(200);
    mend();
    expect((await fw("replay", ids[0], "--json")).json.response.result).toEqual({ n: 1 });
    await fw("replay", ids[1]);
    expect(JSON.parse(invoker.received("invoke").at(-1).input).body).toBe('{"n":1}');
  });
});

test("a CI job deploys one function with a key of its own, which is listed without its secret and revoked", async () => {
  const { hello, controller } = await remotePlatform();
  const { id, key } = (await fw("key", "create", "--scope", "deploy", "--function", "hello", "--json")).json;
  const listed = await fw("key", "list");
  expect([listed.stdout.includes(`${id}  deploy  hello`), listed.stdout.includes(key)]).toEqual([true, false]);
  vi.stubEnv("FW_KEY", key);
  for (const words of [
    ["deploy", hello],
    ["config", "hello", "--public", "--no-promote"],
    ["invoke", "hello@0.0.2"],
    ["promote", "hello", "0.0.2"],
    ["logs"],
  ]) {
    expect(await fw(...words)).toMatchObject({ status: 0 });
  }
  expect((await fw("versions", "hello", "--json")).json).toMatchObject([{ deployedBy: id }, { deployedBy: id }]);
  expect((await fw("deploy", hello, "--name", "other")).stderr).toContain('only for the function "hello"');
  vi.stubEnv("FW_KEY", controller.key);
  expect((await fw("key", "revoke", key)).stdout).toBe(`Revoked ${id}.\n`);
  vi.stubEnv("FW_KEY", key);
  expect((await fw("list")).stderr).toContain("The key is not valid");
});

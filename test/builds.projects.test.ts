/** What a build may reach, see and use, and what becomes of its bundle. */
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Installation } from "@fireworks/benchmarks";
import { afterAll, beforeAll, expect, test } from "vitest";
import { folderWith } from "./support/folder.ts";
import { eventually, QUICKLY, recorder, stagesOf, usePlatform } from "./support/platform.ts";
import { runIn } from "./support/project-tools.ts";

const json = JSON.stringify;
const HOST_TOKEN = "host-token-5b1f0c77";
const OWN_TOKEN = "own-token-90ac41d3";

/** A registry whose every package is `module.exports = NAME VERSION`, for those who have its token. */
async function startRegistry(token) {
  const registry = { latest: "1.0.0", port: 0, requests: 0 };
  const server = createServer(async ({ url, headers }, response) => {
    registry.requests++;
    if (headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    const [, name, version] = /^\/(.+?)(?:\/-\/(.+)\.tgz)?$/.exec(decodeURIComponent(url));
    if (!version) {
      const { latest } = registry;
      const dist = { tarball: `http://${headers.host}/${name}/-/${latest}.tgz` };
      response.setHeader("content-type", "application/json");
      return response.end(
        json({ name, "dist-tags": { latest }, versions: { [latest]: { name, version: latest, dist } } }),
      );
    }
    const folder = folderWith({
      "package/package.json": json({ name, version }),
      "package/index.js": `module.exports = "${name} ${version}"`,
    });
    await runIn(folder, "tar", ["czf", "package.tgz", "package"]);
    response.end(readFileSync(join(folder, "package.tgz")));
  });
  afterAll(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  registry.port = server.address().port;
  return registry;
}

const hosts = await startRegistry(HOST_TOKEN);
const own = await startRegistry(OWN_TOKEN);
const platform = usePlatform();
beforeAll(async () => {
  const { fw } = platform;
  const address = `//127.0.0.1:${hosts.port}/`;
  await fw.write({ "host.npmrc": `registry=http:${address}\n${address}:_authToken=${HOST_TOKEN}` });
  fw.env.npm_config_userconfig = join(fw.folder, "host.npmrc");
  await fw.json("down");
  await fw.up();
});
const ECHO = "exports.main = () => ({})";
const scripted = (build, rest = {}) => ({ "package.json": json({ scripts: { build } }), "index.js": ECHO, ...rest });

test("a version keeps its packages through a new release, a change of settings, a rollback and a rebuild", async () => {
  const files = {
    "package.json": json({ dependencies: { dep: "^1" } }),
    "index.js": "exports.main = () => [require('dep')]",
  };
  await platform.deploy("kept", files, ...QUICKLY);
  hosts.latest = "1.1.0";
  await platform.fw.json("down");
  for (const cache of ["snapshots", "layers"]) rmSync(join(platform.fw.home, cache), { recursive: true });
  const { requests } = hosts;
  await platform.fw.up();
  expect(await platform.fw.call("kept")).toEqual(["dep 1.0.0"]);
  await platform.deploy("kept", { "notes.txt": "" }, ...QUICKLY);
  const { report } = await platform.fw.api("PUT", "namespaces/_/actions/kept?overwrite=true", { parameters: [] });
  expect([stagesOf(report).includes("store the bundle"), await platform.fw.call("kept"), hosts.requests]).toEqual([
    false,
    ["dep 1.0.0"],
    requests,
  ]);

  await platform.deploy("kept", {}, "--reinstall", ...QUICKLY);
  expect(await platform.fw.call("kept")).toEqual(["dep 1.1.0"]);
  await platform.fw.json("rollback", "kept", "0.0.1");
  expect(await platform.fw.call("kept")).toEqual(["dep 1.0.0"]);
});

test("a build sees its own secret, and neither the host's token nor the function's secrets", async () => {
  await platform.fw.run(["secret", "set", "NPM_TOKEN"], OWN_TOKEN);
  await platform.fw.run(["secret", "set", "DB_PASSWORD"], "for-calls-alone");
  const address = `//host.fw.internal:${own.port}/`;
  const look = "env; cat /proc/*/environ /proc/*/cmdline $HOME/.npmrc; npm config list; npm view dep --json";
  const files = {
    "package.json": json({
      dependencies: { dep: "*", "@shop/own": "*" },
      scripts: { build: `(${look}) | tr -d '\\0' | rev >seen.txt; echo token $NPM_TOKEN` },
    }),
    ".npmrc": `@shop:registry=http:${address}\n${address}:_authToken=$\{NPM_TOKEN}\n//example.org/:_authToken=written-out-token\n`,
    "index.js": `const read = (name) => require("fs").readFileSync(name, "utf8");
      exports.main = () => ({ own: require("@shop/own"), seen: [...read("seen.txt")].reverse().join(""), npmrc: read(".npmrc"), token: process.env.NPM_TOKEN })`,
  };
  await platform.write("private", files);
  const flags = ["--build-secret", "NPM_TOKEN", "--secret", "DB_PASSWORD", ...QUICKLY];
  expect(await platform.refused("private", {}, ...flags)).toContain(`could not reach host.fw.internal:${own.port}`);

  const allowed = [...flags, "--allow", `host:${own.port}`];
  const { stderr, status } = await platform.fw.run(["deploy", "private", ...allowed]);
  expect([status, stderr.includes(OWN_TOKEN)], stderr).toEqual([0, false]);
  expect(stderr).toContain("token ***");
  const { seen, npmrc, ...rest } = await platform.fw.call("private");
  expect(rest).toEqual({ own: "@shop/own 1.0.0" });
  expect(seen).toContain(OWN_TOKEN);
  expect(seen + npmrc).not.toMatch(new RegExp(`${HOST_TOKEN}|for-calls-alone|written-out-token`));

  const leak = await platform.refused("private", {}, ...allowed, "--build", "echo $NPM_TOKEN >config.js");
  expect(leak).toContain("The build's secret NPM_TOKEN is in config.js");
});

test("git dependencies come from where the function may reach", async () => {
  const served = folderWith({
    "lib/package.json": json({
      name: "lib",
      version: "1.0.0",
      scripts: { prepare: "echo module.exports=42 >index.js" },
    }),
    "lib/pyproject.toml":
      '[project]\nname = "answer"\nversion = "1"\ndescription = ""\n[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n',
    "lib/answer.py": "value = 42",
  });
  const git = (...args) =>
    runIn(join(served, "lib"), "git", ["-c", "user.name=test", "-c", "user.email=test@example.org", ...args]);
  for (const words of ["init -q", "add .", "commit -qm first", "update-server-info"]) await git(...words.split(" "));
  const server = createServer(({ url }, response) => {
    try {
      response.end(readFileSync(join(served, url.split("?")[0].replace("lib.git", "lib/.git"))));
    } catch {
      response.writeHead(404).end();
    }
  });
  await using _ = server;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const url = `git+http://host.fw.internal:${port}/lib.git`;
  const flags = ["--allow", `host:${port}`, ...QUICKLY];
  await platform.deploy(
    "git-js",
    { "package.json": json({ dependencies: { lib: url } }), "index.js": "exports.main = () => [require('lib')]" },
    ...flags,
  );
  await platform.deploy(
    "git-py",
    { "requirements.txt": `answer @ ${url}`, "main.py": "import answer\nmain = lambda _: [answer.value]" },
    ...flags,
  );
  expect([await platform.fw.call("git-js"), await platform.fw.call("git-py")]).toEqual([[42], [42]]);
});

test("a failed build shows its last lines and leaves the old version live; --build and --no-build replace it", async () => {
  const files = scripted("echo the first line; echo the cause >&2; exit 3", {
    "index.js": "exports.main = () => require('fs').readdirSync('.')",
  });
  await platform.deploy("steps", files, "--no-build", ...QUICKLY);
  expect(await platform.refused("steps", {})).toMatch(/error: `npm run build` failed \(status 3\).*the cause/s);
  expect(await platform.fw.call("steps")).not.toContain("made-with-this");
  await platform.deploy("steps", {}, "--build", "touch made-$WITH", "--env", "WITH=with-this", ...QUICKLY);
  expect(await platform.fw.call("steps")).toContain("made-with-this");
});

test("output streams while a build runs, and one namespace's builds hold up no other's", async () => {
  const gate = await recorder({ hold: true });
  const wait = `echo waiting; node -e "fetch('http://host.fw.internal:${gate.port}')"`;
  const { url, key } = platform.fw.status;
  const held = [1, 2, 3, 4, 5].map((number) => {
    const options = { build: { command: wait }, allow: [`host:${gate.port}`], warmup: [], spares: 0 };
    const headers = { authorization: `Bearer ${key}`, accept: "application/x-ndjson" };
    const reply = { text: "", ended: undefined };
    const body = json({ exec: { kind: "nodejs:default", code: ECHO }, options });
    reply.ended = fetch(`${url}/api/v1/namespaces/_/actions/held${number}`, { method: "PUT", headers, body }).then(
      async ({ body }) => {
        for await (const chunk of body) reply.text += Buffer.from(chunk);
      },
    );
    return reply;
  });
  await eventually(() => expect(held.map(({ text }) => text).join()).toContain('"lines":["waiting"]'));
  const tenant = await platform.fw.json("namespace", "create", "other");
  await platform.write("others", scripted("true"));
  const { status, stderr } = await platform.fw.run(["deploy", "others", ...QUICKLY], "", {
    FW_URL: url,
    FW_KEY: tenant.key,
  });
  expect([status, held.filter(({ text }) => text.includes('"done"'))], stderr).toEqual([0, []]);
  gate.release();
  await Promise.all(held.map(({ ended }) => ended));
  expect(held.filter(({ text }) => text.includes('"done"'))).toHaveLength(5);
});

test("a build that passes its time, memory or disk is told which", async () => {
  await using fw = await Installation.start({
    FW_LIMIT_BUILD_SECONDS: "15",
    FW_LIMIT_BUILD_MEMORY_MB: "400",
    FW_LIMIT_BUILD_DISK_MB: "64",
  });
  await fw.write({ "greedy.js": ECHO });
  const failureOf = async (command) => (await fw.run(["deploy", "greedy.js", "--build", command])).stderr;
  expect(await failureOf("head -c 100M /dev/zero >big")).toContain("The build wrote more than 64 MB");
  expect(await failureOf('node -e "for (const all = []; ; ) all.push(Buffer.alloc(2 ** 24, 1))"')).toContain(
    "more than 400 MB of memory",
  );
  expect(await failureOf("sleep 600")).toContain("The build took more than 15 s");
  await eventually(async () => expect(await fw.vmmPids()).toEqual([]));
});

test("a missing library fails the deploy and names its package, which a build can then compile against too", async () => {
  const files = {
    "main.py":
      'import ctypes\ndef main(params):\n    return [ctypes.CDLL("libyaml-0.so.2").yaml_get_version_string != 0]',
  };
  expect(await platform.refused("yaml", files)).toContain("deploy with --apt libyaml-0-2");
  expect(await platform.refused("yaml", {}, "--apt", "libyaml-99")).toContain("Unable to locate package libyaml-99");

  await platform.write("yaml", {
    "version.c": "#include <yaml.h>\nint main() { return *yaml_get_version_string() != '0'; }",
  });
  await platform.fw.write({
    "yaml/main.py": `import ctypes.util, subprocess
def main(params):
    return [ctypes.util.find_library("yaml-0"), subprocess.call("./version"), subprocess.check_output(["figlet", "-v"]) != b""]`,
    "fireworks.json": json({
      functions: { yaml: { path: "yaml", apt: ["libyaml-dev", "figlet"], build: "gcc -o version version.c -lyaml" } },
    }),
  });
  await platform.fw.json("deploy");
  expect(await platform.fw.call("yaml")).toEqual(["libyaml-0.so.2", 0, true]);
});

test("a guest has what a server is expected to have", async () => {
  const source = `import ctypes, ctypes.util, glob, locale, mimetypes, os, socket, ssl, zoneinfo
def main(params):
    return [
        str(zoneinfo.ZoneInfo("Asia/Tokyo")),
        locale.setlocale(locale.LC_ALL, ""),
        socket.getservbyname("https"),
        mimetypes.guess_type("a.woff2")[0],
        ctypes.CDLL(ctypes.util.find_library("fontconfig")).FcInit(),
        len(ssl.create_default_context(cafile="/etc/ssl/certs/ca-certificates.crt").get_ca_certs()) > 100,
        [name for name in ("localtime", "os-release", "hostname", "passwd", "fonts/fonts.conf") if not os.path.exists("/etc/" + name)],
        len(glob.glob("/usr/share/fonts/**/*.ttf", recursive=True)) > 0,
    ]`;
  await platform.deploy("server.py", source, ...QUICKLY);
  expect(await platform.fw.call("server")).toEqual(["Asia/Tokyo", "C.UTF-8", 443, "font/woff2", 1, true, [], true]);
});

import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { readHostConfig } from "../src/registries/host-config.ts";
import { Registries } from "../src/registries/registries.ts";

async function listen(handler) {
  const server = createServer(handler);
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

/** Returns a way to ask as a build does, and what the host's own server was asked. */
async function buildAgainst(pages, settingsFor) {
  const asked = [];
  const upstream = await listen(({ url, headers }, response) => {
    asked.push([url, headers.authorization]);
    response.writeHead(pages[url] ? 200 : 404).end(pages[url]);
  });
  const registries = new Registries(readHostConfig(settingsFor(upstream)));
  onTestFinished(() => registries[Symbol.asyncDispose]());
  const gateway = await listen((request, response) => registries.serve(request.headers["x-url"], request, response));
  async function get(url) {
    const reply = await fetch(`http://${gateway}`, { headers: { "x-url": url } });
    return reply.ok ? reply.text() : reply.status;
  }
  return { get, asked, upstream, routes: JSON.stringify(registries.routes) };
}

test("the host's registries answer for the public ones, with tokens that the build is not told", async () => {
  const pages = { "/npm/ms": "ms", "/npm/ms/-/ms-1.tgz": "tarball", "/shop/@shop%2ftext": "scoped" };
  const { get, asked, upstream, routes } = await buildAgainst(pages, (host) => ({
    TOKEN: "host-token",
    HOME: folderWith({
      ".npmrc": `\uFEFFregistry=http://${host}/npm\r\n@shop:registry=http://${host}/shop/\r\n//${host}/:_authToken=$\{TOKEN}\r\n//${host}/shop/:_auth=c2hvcA==`,
    }),
  }));
  const urls = [
    "https://registry.npmjs.org/ms",
    "https://registry.yarnpkg.com/ms/-/ms-1.tgz",
    "https://registry.npmjs.org/@shop%2ftext",
  ];
  expect(await Promise.all(urls.map(get))).toEqual(["ms", "tarball", "scoped"]);
  expect(Object.fromEntries(asked)).toEqual({
    "/npm/ms": "Bearer host-token",
    "/npm/ms/-/ms-1.tgz": "Bearer host-token",
    "/shop/@shop%2ftext": "Basic c2hvcA==",
  });
  expect(routes).not.toMatch(/host-token|c2hvcA/);

  asked.length = 0;
  const refused = [
    "npm/-/npm/v1/tokens",
    "npm/%2d/whoami",
    "npm/a/..%2f..%2fadmin",
    "npm/a/..;/-/whoami",
    "npm/../admin",
    "npm/",
    "admin",
  ];
  for (const path of refused) expect([path, await get(`http://${upstream}/${path}`)]).toEqual([path, 404]);
  expect(asked).toEqual([]);
});

test("the host's indexes show as the public one, and a locked file is found by its name", async () => {
  const pages = {
    "/one/my-tool/": '<a href="../../f/my_tool-1.tar.gz#sha256=ab" data-requires-python="&gt;=3">my_tool-1.tar.gz</a>',
    "/two/my-tool/": "<a href='my_tool-2-py3-none-any.whl'>my_tool-2-py3-none-any.whl</a>",
    "/f/my_tool-1.tar.gz": "source",
    "/two/my-tool/my_tool-2-py3-none-any.whl": "wheel",
    "/f/unlisted-1.tar.gz": "private",
  };
  const { get, asked, upstream, routes } = await buildAgainst(pages, (host) => {
    const text = `[global]\nindex-url = http://me:p%40ss@${host}/one\nextra-index-url =\n    http://${host}/two/\n`;
    return { HOME: folderWith(), PIP_CONFIG_FILE: join(folderWith({ "pip.conf": text }), "pip.conf") };
  });
  const page = await get("https://pypi.org/simple/My.Tool/");
  expect(page).toContain(
    'href="https://files.pythonhosted.org/packages/my_tool-1.tar.gz#sha256=ab" data-requires-python',
  );
  expect(page + routes).not.toContain("p%40ss");
  expect(await get("https://files.pythonhosted.org/packages/aa/bb/cc/my_tool-1.tar.gz")).toBe("source");
  expect(asked.at(-1)).toEqual(["/f/my_tool-1.tar.gz", `Basic ${btoa("me:p@ss")}`]);
  expect(await get(`http://${upstream}/two/my-tool/my_tool-2-py3-none-any.whl`)).toBe("wheel");
  expect(await get(`http://${upstream}/f/unlisted-1.tar.gz`)).toBe(404);
});

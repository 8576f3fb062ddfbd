import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inParallel } from "@fireworks/core";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { expectText, launchBrowser, openConsole } from "./support/browser.ts";
import { CHECKOUT, eventually, QUICKLY, recorder, usePlatform } from "./support/platform.ts";

const platform = usePlatform();
const MARKUP = '<img src=x onerror="document.title=1">';
const LONG_NAME = "n".repeat(80);
let browser: Browser;
let witness: Awaited<ReturnType<typeof recorder>>;

const WORK = `exports.main = async ({ url, fail, say, bytes }) => {
  if (url) await fetch(url);
  if (say) console.log(say);
  if (fail && !process.env.MENDED) throw new Error(fail);
  return { said: say, filler: bytes && "x".repeat(bytes) };
}`;
const SITE = `require("http").createServer(async (request, response) => {
  const { method, url, headers } = request;
  console.log("serving " + url);
  if (url === "/away") return response.writeHead(302, { location: "/elsewhere" }).end();
  const body = await require("stream/consumers").text(request);
  response.writeHead(201).end([method, url, headers["x-team"], body].join(" "));
}).listen(3000)`;

beforeAll(async () => {
  const { fw } = platform;
  browser = await launchBrowser();
  witness = await recorder({ hold: true, outlivesTest: true });
  await fw.write({ "work.js": WORK, "site.js": SITE });
  await fw.api("PUT", "namespaces/_/packages/users", {});
  await fw.deploy(
    "work.js",
    "--name",
    "users/create",
    "--allow",
    `host:${witness.port}`,
    "--env",
    "COLOUR=blue",
    ...QUICKLY,
  );
  await fw.deploy("site.js", "--public", ...QUICKLY);
  await fw.deploy(join(CHECKOUT, "examples/primes.js"));
  const names = [LONG_NAME, ...Array.from({ length: 145 }, (_, index) => `step-${index}`)];
  for (const name of names) {
    await fw.api("PUT", `namespaces/_/actions/${name}`, { exec: { kind: "sequence", components: ["users/create"] } });
  }
});
afterAll(() => browser?.close());

const open = (hash, options) => openConsole(browser, platform.fw.status, hash, options);
const callWork = async (input) => (await platform.fw.post("users%2Fcreate", input)).headers.get("x-fw-activation-id");
const link = (page, name) => page.getByRole("link", { name, exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });

async function signIn(page, key) {
  await page.getByLabel("Key").fill(key);
  await page.keyboard.press("Enter");
}

/** Presses Tab until the element has the focus. */
async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; !(await locator.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(60);
    await page.keyboard.press("Tab");
  }
}

test("nothing of an earlier key stays, a new key works, and a link signs an open tab in", async () => {
  const { fw } = platform;
  const { url } = fw.status;
  const tenant = await fw.json("namespace", "create", "team");
  const asTenant = { FW_URL: url, FW_KEY: tenant.key };
  expect((await fw.run(["deploy", "work.js", "--name", "theirs", ...QUICKLY], "", asTenant)).status).toBe(0);
  const page = await openConsole(browser, { url });
  await signIn(page, "wrong");
  await expectText(page, "", "The key is not valid.");
  await signIn(page, tenant.key);
  async function testCall(say) {
    await link(page, "theirs").click();
    await page.getByLabel("Input, as JSON").fill(JSON.stringify({ say }));
    await button(page, "Call").click();
    await expectText(page, "Logs", `stdout: ${say}`);
  }
  await testCall("private");
  await expectText(page, "", /Calls Pipelines Namespace team Sign out/);

  const { key } = await fw.json("namespace", "set", "team", "--new-key");
  await expectText(page, "", /^Fireworks Key Sign in The key is not valid/);
  await signIn(page, key);
  await testCall("again");

  await page.goto((await fw.json("console")).url);
  await expectText(page, "", /Namespace guest.*primes/);
  expect(page.url()).toBe(`${url}/#/functions`);
  await page.goBack();
  await expectText(page, "", 'There is no function named "theirs"');
  expect(await page.content()).not.toMatch(/private|again/);

  await button(page, "Sign out").click();
  await page.goBack();
  await page.reload();
  await button(page, "Sign in").waitFor();
});

test("a reload and Back keep the page", async () => {
  const page = await open();
  await page.getByLabel("Search").fill("CREATE");
  await expect.poll(() => page.locator("tbody tr").count()).toBe(1);
  await link(page, "users/create").click();
  await page.reload();
  await expectText(page, "Address and settings", /\/fn\/users%2Fcreate.*memory 256.*env.COLOUR blue/);
  await page.goBack();
  expect(await page.getByLabel("Search").inputValue()).toBe("CREATE");
});

test("a slow test call shows that it runs, and its failure is found among 320 calls that began later", async () => {
  const page = await open("#/functions/users%2Fcreate");
  await button(page, "Call").click();
  await expectText(page, "Test call", "Status 200");
  const slow = { url: `http://host.fw.internal:${witness.port}/`, fail: "too slow" };
  await page.getByLabel("Input, as JSON").fill(JSON.stringify(slow));
  await button(page, "Call").click();
  await expectText(page, "Test call", /Call Running…$/);
  await eventually(() => expect(witness.paths).toHaveLength(1));
  const ids = [];
  await inParallel(320, 2, async (n) => ids.push(await callWork(n % 100 === 50 ? { fail: `number ${n}` } : {})));
  witness.release();
  await expectText(page, "Test call", /Status 502 Outcome failed.*too slow/);
  await expectText(page, "Calls, errors and latency", "Calls: 322. Errors: 4.");

  await link(page, "Calls").click();
  const rows = page.locator("tbody tr");
  await expect.poll(() => rows.count()).toBe(50);
  expect(await rows.first().innerText()).toMatch(/users\/create.*failed/s);
  const shown = () => rows.locator("a").evaluateAll((links) => links.map(({ hash }) => hash));
  const first = await shown();
  await callWork({});
  await button(page, "Show newer calls").waitFor();
  expect(await shown()).toEqual(first);
  await link(page, "Older").click();
  await link(page, "Newer").waitFor();
  expect(new Set([...first, ...(await shown())]).size).toBe(100);

  async function find(fields, count) {
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(value);
    await button(page, "Find").click();
    await expect.poll(async () => [await page.getByText("Loading…").count(), await rows.count()]).toEqual([0, count]);
  }
  await page.getByLabel("Status").selectOption("failed");
  await find({ Function: "users/create", Version: "0.0.1" }, 4);
  await find({ "Text, or a call's id": "NUMBER 150" }, 1);
  await find({ To: "2020-01-01T00:00" }, 0);
  await find({ "Text, or a call's id": ids[0] }, 0);
  await expectText(
    page,
    "Summary",
    /Function users\/create Version 0.0.1 .* Method POST Path \/ Started \d{4}-.* Attempts 1/,
  );
  await expectText(page, "Phases", /queue .* ms network .* restore .* wake .* run [\d.]+ m?s/);
});

test("with the keyboard alone: a version is promoted, a failed call replayed, and the version rolled back", async () => {
  const { fw } = platform;
  await fw.json("invoke", "users/create", JSON.stringify({ fail: "not yet", say: "order 7" }), "--async");
  await fw.json("config", "users/create", "--env", "MENDED=1", "--no-promote");
  const page = await openConsole(browser, { url: fw.status.url });
  async function press(locator) {
    await tabTo(page, locator);
    await page.keyboard.press("Enter");
  }
  await tabTo(page, page.getByLabel("Key"));
  await page.keyboard.type(`${fw.status.key}\n`);
  await tabTo(page, page.getByLabel("Search"));
  await page.keyboard.type("users/");
  await press(link(page, "users/create"));
  await tabTo(page, page.getByLabel("Percent of calls"));
  await page.keyboard.type("10\n");
  await expectText(page, "Versions", /0.0.2 10% 0 0 .* 0.0.1 live 90% 32\d 5 /);
  await page.keyboard.type("0\n");
  await expectText(page, "Versions", /0.0.2 live 100%/);

  await press(
    page.getByRole("region", { name: "Latest failures" }).getByRole("link", { name: "users/create" }).first(),
  );
  await press(button(page, "Replay on the live version"));
  await expectText(page, "Summary", /Version 0.0.2 Outcome succeeded.*Replay of/);
  await expectText(page, "Result", '{"said":"order 7"}');
  await press(link(page, "users/create"));
  await press(button(page, "Roll back"));
  await expectText(page, "Versions", /0.0.1 live 100%/);
});

test("a web app is tested with a method, a path, headers and a body", async () => {
  const page = await open("#/functions/site");
  await page.getByLabel("Method").selectOption("PUT");
  await page.getByLabel("Headers, one on each line").fill("X-Team: shop");
  await page.getByLabel("Body").fill("hello");
  async function request(path) {
    await page.getByLabel("Path").fill(path);
    await button(page, "Call").click();
  }
  await request("/orders/7?full=1");
  await expectText(
    page,
    "Test call",
    /Status 201 .* Time [\d.]+ m?s .* Id [0-9a-f]{32} .* PUT \/orders\/7\?full=1 shop hello/,
  );
  await expectText(page, "Logs", "serving /orders/7");
  await request("/away");
  await expectText(page, "Test call", /Status 302 .* is a redirect/);
  await request("/../../api/v1/namespaces/_/packages/made");
  await expectText(page, "Test call", "The path must stay within the function.");
});

test("users' text stays text, colours are removed, and a large result is previewed and downloaded", async () => {
  const input = JSON.stringify({ say: `\x1b[31m${MARKUP}\x1b[0m`, bytes: 5_000_000 });
  const { activationId, response } = await platform.fw.json("invoke", "users/create", input);
  const page = await open(`#/calls/${activationId}`);
  await expectText(page, "Logs", new RegExp(`stdout: ${MARKUP}$`));
  await expectText(page, "Result", /The first 20,000 of 5,000,\d+ characters/);
  expect([(await page.content()).length < 50_000, await page.locator("img").count()]).toEqual([true, 0]);
  const download = page.waitForEvent("download");
  await page.getByRole("region", { name: "Result" }).getByRole("button").click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe(JSON.stringify(response.result));
});

test.for([390, 1280])("at %i px nothing overflows, and only names break across lines", async (width) => {
  await platform.fw.post(LONG_NAME, { fail: "x" });
  const id = await callWork({ fail: "y" });
  const page = await open("", { viewport: { width, height: 800 } });
  for (const hash of [
    "functions",
    `functions/${LONG_NAME}`,
    "functions/users%2Fcreate",
    `calls/${id}`,
    "cluster",
    "calls",
  ]) {
    await page.goto(`${platform.fw.status.url}/#/${hash}`);
    await page.reload();
    await page.locator("main :is(td, dd)").first().waitFor();
    await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
    const faults = await page.evaluate(() => {
      const overflowing = [...document.querySelectorAll("html, .card")].filter(
        (one) => one.scrollWidth > one.clientWidth,
      );
      const broken = [...document.querySelectorAll("td:not(.name)")].filter((cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getBoundingClientRect().height > 30;
      });
      return [...overflowing, ...broken].map((element) => element.textContent.slice(0, 80));
    });
    expect(faults, hash).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: join(process.env.SCREENSHOTS, `${hash.slice(0, 16).replace("/", "-")}-${width}.png`),
      });
  }
  await expectText(page, "Matching calls", new RegExp(`${LONG_NAME} POST / (Outcome )?failed`));
});

test("it shows the JIT report, kinds of start, and each of the cluster's figures under its own name", async () => {
  for (const _ of [1, 2, 3]) await platform.fw.call("primes");
  const page = await open("#/functions/primes", { colorScheme: "dark" });
  await expectText(page, "JIT report", /Compiled .*main/);
  await expectText(page, "Latency by kind of start", /(spare|snapshot) 1 .* warm 2 /);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(20, 22, 26)");
  await link(page, "Cluster").click();
  await expectText(page, "Calls waiting", /^Calls waiting 0 for a clone$/);
  await expectText(page, "Memory admitted", /^Memory admitted [\d,]+ MB of [\d,]+ MB$/);
  await expectText(page, "Memory in use", /sharing saves [1-9][\d,]* MB/);
});

test("when the platform stops, a notice is in view and the figures are marked as stale", async () => {
  const page = await open();
  await link(page, "step-99").scrollIntoViewIfNeeded();
  await platform.fw.json("down");
  const notice = page.getByRole("alert").filter({ hasText: "The platform does not answer. What is shown is stale" });
  const { y } = await notice.boundingBox();
  expect([y > 0 && y < 200, await page.evaluate(() => scrollY > 1000)]).toEqual([true, true]);
  const mark = await page.locator("h2").evaluate((heading) => getComputedStyle(heading, "::after").content);
  expect([mark, await page.locator("tbody tr").count()]).toEqual(['" (stale)"', 149]);

  platform.fw.env.FW_PORT = new URL(platform.fw.status.url).port;
  await platform.fw.up();
  await notice.waitFor({ state: "detached" });
});

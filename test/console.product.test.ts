import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { installPackages } from "./support/installed.ts";
import { CHECKOUT, eventually, usePlatform } from "./support/platform.ts";

const platform = usePlatform();
const MARKUP = '<img src=x onerror="document.title=1">';
let browser: Awaited<ReturnType<typeof chromium.launch>>;
let page: Awaited<ReturnType<typeof browser.newPage>>;
const [requested, errors] = [[], []];

beforeAll(async () => {
  installPackages("chromium");
  const args = ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
  page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  page.setDefaultTimeout(90_000);
  page.on("request", (request) => requested.push(request.url())).on("pageerror", (error) => errors.push(error));

  const { fw } = platform;
  await fw.deploy(join(CHECKOUT, "examples/hello.js"), "--fresh", "--spares", "0");
  for (const memory of ["512", "256"])
    await fw.deploy(join(CHECKOUT, "examples/primes.js"), ...(memory === "512" ? ["--no-warmup"] : []));
  for (const name of ["hello", "primes", "hello", "primes", "primes", "hello", "primes"]) await fw.call(name);
});
afterAll(() => browser?.close());

const textOf = (selector) => page.locator(selector).innerText();

test("it shows nothing without the key, and refuses a wrong one", async () => {
  await page.goto(platform.fw.status.url);
  await page.getByLabel("Key").fill("wrong");
  await page.getByRole("button", { name: "Open" }).click();
  await page.getByText("The key is not valid.").waitFor();
  expect(await textOf("body")).not.toContain("primes");
});

test("it shows functions, versions, the JIT report, clones, shared memory and latency", async () => {
  await page.getByLabel("Key").fill(platform.fw.status.key);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "primes" }).click();
  await eventually(async () => expect(await textOf("#function")).toMatch(/compiled.*0\.0\.2.*live.*0\.0\.1/s));
  await eventually(async () => expect(await textOf("#tiles")).toMatch(/1 warm, 1 spare.*sharing saves [1-9]\d* MB/s));
  expect(await textOf("#latency")).toMatch(/snapshot\s+3\s.*spare\s+1\s.*warm\s+3\s/s);
  expect(await textOf("#invokers")).toContain("ready");
  const restores = await page
    .locator("#activations .restore")
    .evaluateAll((parts) => parts.map(({ offsetWidth }) => offsetWidth > 0));
  expect(restores).toEqual([false, true, false, false, true, false, true]);

  await page.getByRole("button", { name: "Call" }).click();
  await eventually(async () => expect(await page.locator("#activations details").count()).toBe(8));
  const backgrounds = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    backgrounds.push(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `console-${colorScheme}.png`) });
  }
  expect(new Set(backgrounds).size).toBe(2);
});

test("a test call appears among the activations, with its text as text", async () => {
  await page.getByRole("button", { name: "hello" }).click();
  await page.getByLabel("Input, as JSON").fill(JSON.stringify({ name: MARKUP }));
  await page.getByRole("button", { name: "Call" }).click();
  await eventually(async () => expect(JSON.parse(await textOf("#result"))).toEqual({ greeting: `Hello, ${MARKUP}!` }));
  await eventually(async () => expect(await page.locator("#activations details").count()).toBe(9));
  await page.locator("#activations summary").first().click();
  await page.getByText(`stdout: greeting ${MARKUP}`).waitFor();
  expect([await page.locator("img").count(), await page.title(), errors]).toEqual([0, "Fireworks", []]);
});

test("fw console's link opens it, the key is kept nowhere, and nothing is fetched from elsewhere", async () => {
  const { url } = await platform.fw.json("console");
  await page.goto("about:blank");
  await page.goto(url);
  await page.getByRole("button", { name: "primes" }).waitFor();
  const kept = await page.evaluate(() => [location.hash, document.cookie, localStorage.length, sessionStorage.length]);
  expect(kept).toEqual(["", "", 0, 0]);
  expect(requested.filter((address) => !address.startsWith(platform.fw.status.url))).toEqual([]);
});

import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";

/** It finds no name but those under localhost, and no address but loopback's and the test cluster's. */
export function launchBrowser() {
  const rules = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 10.77.0.*, EXCLUDE *.localhost";
  const args = ["--no-sandbox", "--no-proxy-server", `--host-resolver-rules=${rules}`];
  return chromium.launch({ executablePath: "/usr/bin/chromium", args });
}

/** A tab of its own for one test, which fails if the page throws, or asks for anything from another origin. */
export async function openConsole(browser, { url, key }, hash = "", options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  const page = await context.newPage();
  const faults = [];
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => faults.push(error));
  page.on("request", (request) => new URL(request.url()).origin === url || faults.push(request.url()));
  await page.goto(key ? `${url}/#key=${key}` : url);
  if (key) await page.getByRole("heading", { name: "Functions", exact: true }).waitFor();
  if (hash) await page.goto(`${url}/${hash}`);
  return page;
}

/** Waits until the text of the part with this label, with each run of white space as one space, matches. */
export function expectText(page, label, pattern) {
  const part = label ? page.getByRole("region", { name: label, exact: true }) : page.locator("body");
  const read = async () => (await part.innerText()).replace(/\s+/g, " ");
  return expect.poll(read, { timeout: 60_000 }).toMatch(pattern);
}

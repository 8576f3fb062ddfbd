import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchBrowser } from "./support/browser.ts";
import { QUICKLY, usePlatform } from "./support/platform.ts";

const platform = usePlatform();
let browser: Browser;
let shop: { url: string; origin: string };

const SHOP = {
  "package.json": JSON.stringify({ dependencies: { express: "5", "express-session": "1", multer: "2", ws: "8" } }),
  "public/style.css": "h1 { color: rgb(1, 2, 3) }",
  "index.js": `
    const express = require("express"), app = express();
    app.use(express.static("public"), express.urlencoded());
    app.use(require("express-session")({ secret: "s", resave: false, saveUninitialized: false }));
    app.get("/", (_, r) => r.redirect("/account"));
    app.get("/login", (_, r) => r.send('<form method="post"><input name="user" aria-label="User"></form>'));
    app.post("/login", (q, r) => { q.session.user = q.body.user; r.redirect("/account") });
    app.get("/account", (q, r) => q.session.user ? r.send(\`<link rel="stylesheet" href="style.css"><h1>\${q.session.user}</h1>
      <form method="post" action="upload" enctype="multipart/form-data"><input type="file" name="file"><button>Send</button></form>\`)
      : r.redirect("/login"));
    app.post("/upload", require("multer")().single("file"), (q, r) => r.send("<p>" + q.file.size + " bytes"));
    new (require("ws").WebSocketServer)({ server: app.listen(3000) }).on("connection", (peer) => peer.send("hello"));`,
};

beforeAll(async () => {
  browser = await launchBrowser();
  await platform.fw.write(Object.fromEntries(Object.entries(SHOP).map(([path, text]) => [`shop/${path}`, text])));
  // Its sessions are in memory.
  shop = await platform.fw.deploy("shop", "--public", "--max-clones", "1", ...QUICKLY);
});
afterAll(() => browser?.close());

test.each(["origin", "url"])(
  "at its %s, a shop has a login, redirects, assets, a WebSocket and an upload",
  async (address) => {
    const page = await browser.newPage();
    await page.goto(shop[address]);
    expect(page.url()).toBe(`${shop[address]}/login`);
    await page.getByLabel("User").fill("Ada");
    await page.keyboard.press("Enter");
    await page.waitForURL(`${shop[address]}/account`);
    expect(await page.locator("h1").evaluate((title) => [title.textContent, getComputedStyle(title).color])).toEqual([
      "Ada",
      "rgb(1, 2, 3)",
    ]);
    expect((await page.context().cookies()).map(({ path }) => path)).toEqual([address === "url" ? "/fn/shop" : "/"]);

    const greeting = page.evaluate(
      () =>
        new Promise((heard) => {
          new WebSocket(location.href.replace("http", "ws")).onmessage = ({ data }) => heard(data);
        }),
    );
    expect(await greeting).toBe("hello");
    await page
      .locator("input")
      .setInputFiles({ name: "a.bin", mimeType: "application/octet-stream", buffer: Buffer.alloc(20_000_000) });
    await page.getByRole("button", { name: "Send" }).click();
    await page.getByText("20000000 bytes").waitFor();
  },
);

test("a page under /fn/ finds nothing of an open console's", async () => {
  const { url, key } = platform.fw.status;
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(`${url}/#key=${key}`);
  await page.getByRole("link", { name: "shop" }).first().waitFor();
  await page.goto(`${shop.url}/login`);
  const found = await page.evaluate(async () => {
    const opened = window.open("/");
    await new Promise((done) => setTimeout(done, 1000));
    return {
      stored: JSON.stringify([localStorage, document.cookie, await indexedDB.databases(), history.state]),
      masked: String.fromCharCode(...sessionStorage.getItem("fireworks.key").split(",").map(Number)),
      items: sessionStorage.length,
      history: JSON.stringify([document.referrer, navigation.entries().map((entry) => entry.url)]).includes("#"),
      canLookIn: opened !== null && !opened.closed,
      api: (await fetch("/metrics")).status,
    };
  });
  expect(found).toEqual({
    stored: '[{},"",[],null]',
    masked: expect.not.stringContaining(key.slice(-16)),
    items: 1,
    history: false,
    canLookIn: false,
    api: 401,
  });
});

import { platformObjects } from "@fireworks/pipelines";
import { expect, onTestFinished, test, vi } from "vitest";
import { startTestPlatform } from "./test-platform.ts";

test("a signed URL allows one method on one object, for a time", async () => {
  const { controller } = await startTestPlatform();
  const objects = platformObjects(controller, "guest");
  const [put, get, remove] = await Promise.all(
    ["PUT", "GET", "DELETE"].map((method) => objects.url(method, "run/a", "here")),
  );
  const statusOf = async (...request) => (await fetch(...request)).status;
  expect([await statusOf(get), await statusOf(put, { method: "PUT", body: "0123456789" })]).toEqual([404, 200]);
  const part = await fetch(get, { headers: { range: "bytes=7-" } });
  expect([part.status, part.headers.get("content-range"), await part.text()]).toEqual([206, "bytes 7-9/10", "789"]);

  const forged = await platformObjects({ ...controller, key: "other" }, "guest").url("GET", "run/a", "here");
  for (const url of [put, forged, get.replace("run/a", "run/b"), get.replace("expires=", "expires=1")]) {
    expect(await statusOf(url), url).toBe(403);
  }
  onTestFinished(() => {
    vi.useRealTimers();
  });
  vi.setSystemTime(Date.now() + 4 * 3_600_000);
  expect(await statusOf(get)).toBe(403);
  vi.useRealTimers();
  expect([await statusOf(remove, { method: "DELETE" }), await statusOf(get)]).toEqual([200, 404]);
});

test("a range is cut to the object, refused if nothing of it is there, and ignored if there are several", async () => {
  const { controller } = await startTestPlatform();
  const objects = platformObjects(controller, "guest");
  async function read(content, range) {
    await fetch(await objects.url("PUT", "run/a", "here"), { method: "PUT", body: content });
    const reply = await fetch(await objects.url("GET", "run/a", "here"), { headers: { range } });
    return `${reply.status} ${await reply.text()}`;
  }
  expect(await read("0123456789", "bytes=8-99")).toBe("206 89");
  expect(await read("0123456789", "bytes=-3")).toBe("206 789");
  expect(await read("0123456789", "bytes=10-")).toBe("416 ");
  expect(await read("0123456789", "bytes=5-3")).toBe("416 ");
  expect(await read("0123456789", "bytes=0-1,4-5")).toBe("200 0123456789");
  expect(await read("", "bytes=0-0")).toBe("200 ");
});

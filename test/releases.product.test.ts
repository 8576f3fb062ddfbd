import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { eventually, isRunning, QUICKLY, recorder, usePlatform } from "./support/platform.ts";

const platform = usePlatform();

const SHOP = {
  "package.json": JSON.stringify({ scripts: { build: "date +%s%N > built.txt" } }),
  "index.js": `exports.main = async ({ url }) => {
    if (url) await fetch(url);
    const { LEVEL, TRACEPARENT } = process.env;
    return { level: LEVEL, built: require("fs").readFileSync(__dirname + "/built.txt", "utf8"), TRACEPARENT };
  }`,
};

test("a setting changes with no build, and its share and a lost call's input outlive a kill -9", async () => {
  const { fw } = platform;
  const { port, paths, release } = await recorder({ hold: true });
  await platform.deploy("shop", SHOP, "--env", "LEVEL=1", "--allow", `host:${port}`, ...QUICKLY);
  const { built } = await fw.call("shop");
  const staged = await fw.json("config", "shop", "--env", "LEVEL=2", "--no-promote");
  expect(await fw.call("shop@0.0.2")).toMatchObject({ level: "2", built });
  await fw.json("promote", "shop", staged.version, "--weight", "50");

  const input = JSON.stringify({ url: `http://host.fw.internal:${port}/order` });
  const { activationId } = await fw.json("invoke", "shop", input, "--async");
  await eventually(() => expect(paths).toHaveLength(1));
  process.kill(fw.status.pid, "SIGKILL");
  await eventually(() => expect(isRunning(fw.status.pid)).toBe(false));
  await fw.up();
  const levels = new Set();
  await eventually(async () => expect(levels.add((await fw.call("shop")).level)).toEqual(new Set(["1", "2"])));

  release();
  expect((await fw.json("activation", activationId)).failure.code).toBe("INVOKER_LOST");
  expect((await fw.json("replay", activationId)).response.result).toMatchObject({ level: "1" });
  expect(paths).toEqual(["/order", "/order"]);
});

test("the span that a function is told of reaches a collector, and calls go on when that has gone", async () => {
  const { fw } = platform;
  const received = [];
  const collector = createServer(async (request, response) => {
    received.push(await buffer(request));
    response.end();
  });
  const close = () => void collector.close().closeAllConnections();
  onTestFinished(close);
  await once(collector.listen(0, "127.0.0.1"), "listening");
  await fw.json("down");
  fw.env.OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${collector.address().port}`;
  fw.env.OTEL_BSP_SCHEDULE_DELAY = "50";
  await fw.up();

  const [, traceId, spanId] = (await fw.call("shop")).TRACEPARENT.split("-");
  // The default protocol is protobuf, which has ids as bytes and names as text.
  const parts = [Buffer.from(traceId, "hex"), Buffer.from(spanId, "hex"), "queue", "restore", "handler"];
  await eventually(() => expect(parts.filter((part) => !Buffer.concat(received).includes(part))).toEqual([]));
  close();
  for (let call = 0; call < 5; call++) expect((await fw.post("shop")).status).toBe(200);
});

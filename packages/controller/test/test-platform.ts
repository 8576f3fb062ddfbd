import { request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { createInProcessBus } from "@fireworks/bus";
import { USUAL_LIMITS } from "@fireworks/core";
import { openSqliteStore } from "@fireworks/store";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { startController } from "../src/index.ts";
import { startScriptedInvoker } from "./scripted-invoker.ts";

/** A real controller, store and bus on a loopback port, with a scripted invoker. */
export async function startTestPlatform({
  home = folderWith(),
  patience = {},
  retryPauseMs = 1,
  limits = {},
  logLevel = "warn",
  onCall = undefined,
  bus = createInProcessBus(),
  invokerId = "i",
  ...more
} = {}) {
  const resources = new AsyncDisposableStack();
  const stop = () => resources.disposeAsync();
  onTestFinished(stop);
  const logged = [];
  const log = pino({ level: logLevel }, { write: (line) => logged.push(line) });
  const store = resources.use(await openSqliteStore(home));
  resources.use(bus);
  const settings = {
    home,
    host: "127.0.0.1",
    port: 0,
    placement: "ma/mc",
    lostMs: 15_000,
    domain: "localhost",
    trustedProxies: [],
    egress: "off",
    blockingMs: 60_000,
    limits: { ...USUAL_LIMITS, ...limits },
    ...more,
  };
  const options = { id: "c", settings, bus, store, log, describe: () => ({ home }), patience };
  const controller = resources.use(await startController(options));
  const invoker = resources.use(await startScriptedInvoker({ invokerId, bus, store, log, retryPauseMs }, onCall));
  const bearer = `Bearer ${controller.key}`;
  const basic = `Basic ${btoa(controller.key)}`;

  async function request(method, path, body, headers = {}) {
    const isRaw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
    const bytes = isRaw ? body : JSON.stringify(body);
    const response = await new Promise((resolve, reject) => {
      const sent = { ...(!isRaw && { "content-type": "application/json" }), ...headers };
      httpRequest(controller.url, { method, path, headers: sent, agent: false }, resolve)
        .on("error", reject)
        .end(bytes);
    });
    const received = await buffer(response);
    const text = received.toString();
    const json =
      response.headers["content-type"]?.startsWith("application/json") && text ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, body: received, text, json };
  }
  const api = (method, path, body, headers) =>
    request(method, `/api/v1/namespaces/_/${path}`, body, { authorization: basic, ...headers });
  const ingress = (method, path, body, headers) =>
    request(method, `/fn/${path}`, body, { authorization: bearer, ...headers });
  const put = (name, fields, headers) =>
    api("PUT", `actions/${name}?overwrite=true`, { exec: EXEC, ...fields }, headers);
  async function deploy(name, fields) {
    const reply = await put(name, fields);
    expect(reply.status, reply.text).toBe(200);
    return reply.json;
  }
  return { home, store, bus, invoker, controller, logged, bearer, basic, stop, request, api, ingress, put, deploy };
}

export const EXEC = { kind: "nodejs:default", code: "function main(p) { return p }" };
export const AS_JSON = { "content-type": "application/json" };

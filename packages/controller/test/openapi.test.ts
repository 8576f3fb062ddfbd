import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { Validator } from "@seriousme/openapi-schema-validator";
import { expect, onTestFinished, test } from "vitest";
import { startTestPlatform } from "./test-platform.ts";

test("/openapi.json is valid, has every route, and takes its bodies from the schemas", async () => {
  const routes = [];
  const watch = ({ fastify }) =>
    fastify.addHook("onRoute", ({ method, url }) => routes.push(...[method].flat().map((verb) => `${verb} ${url}`)));
  subscribe("fastify.initialization", watch);
  onTestFinished(() => {
    unsubscribe("fastify.initialization", watch);
  });
  const { json: document } = await (await startTestPlatform()).request("GET", "/openapi.json");
  expect(await new Validator().validate(document)).toEqual({ valid: true });

  const described = Object.entries(document.paths).flatMap(([path, operations]) => {
    const route = path.replace(/^(\/fn|\/api\/v1\/web)\/.*/, "$1/*").replace(/\{(\w+)\}/g, ":$1");
    return Object.keys(operations).map((verb) => `${verb.toUpperCase()} ${route}`);
  });
  expect(described.sort()).toEqual(routes.filter((route) => /^(?:GET|PUT|POST|DELETE) /.test(route)).sort());
  const operations = Object.values(document.paths).flatMap(Object.values);
  expect(operations.filter(({ summary }) => !summary)).toEqual([]);
  const { schema } =
    document.paths["/api/v1/namespaces/{namespace}/actions/{name}"].put.requestBody.content["application/json"];
  expect(schema.properties.options.properties.restore.enum).toEqual(["prefetch", "lazy", "reap"]);
});

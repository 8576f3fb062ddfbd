import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { startTestPlatform } from "./test-platform.ts";

const source = (bytes) => ({ exec: { kind: "nodejs", code: `// ${randomBytes(bytes / 2).toString("hex")}` } });

test("past its stored code, a namespace loses its own old versions, then is refused, and no other is", async () => {
  const { api, put, deploy, request, basic } = await startTestPlatform({ limits: { storedCodeBytes: 3500 } });
  const versions = async () => (await api("GET", "versions/f")).json.map(({ version }) => version);
  for (const _ of [1, 2, 3, 4]) await deploy("f", source(1000));
  expect(await versions()).toEqual(["0.0.4", "0.0.3", "0.0.2"]);
  await deploy("g", source(1000));
  expect(await versions()).toEqual(["0.0.4", "0.0.3"]);
  expect(await put("h", source(1000))).toMatchObject({ status: 413, text: expect.stringContaining("STORED_CODE") });

  const { key } = (await request("PUT", "/api/v1/tenants/other", {}, { authorization: basic })).json;
  expect((await put("h", source(1000), { authorization: `Bearer ${key}` })).status).toBe(200);
  await api("DELETE", "actions/g");
  await deploy("h", source(1000));
});

test("uploads that are never deployed count too", async () => {
  const { api } = await startTestPlatform({ limits: { storedCodeBytes: 3500 } });
  const statuses = [];
  for (const _ of [1, 2, 3]) statuses.push((await api("POST", "uploads", source(2000).exec.code)).status);
  expect(statuses).toEqual([200, 200, 429]);
});

test("a namespace's definitions may fill only so much of a controller's memory", async () => {
  const { api } = await startTestPlatform({ limits: { definedBytes: 25_000 } });
  const put = async (name, bytes) => {
    const parameters = [{ key: "k", value: "x".repeat(bytes) }];
    return (await api("PUT", `packages/${name}?overwrite=true`, { parameters })).status;
  };
  expect([await put("a", 10_000), await put("b", 10_000), await put("c", 10_000)]).toEqual([200, 200, 413]);
  expect([await put("a", 10), await put("c", 10_000)]).toEqual([200, 200]);
});

test("code larger than a body goes in and comes out whole, with exact parameters", async () => {
  const { api } = await startTestPlatform({ limits: { payloadBytes: 2 ** 20 } });
  const parameters = '"parameters":[{"key":"n","value":[1.0,{"big":12345678901234567890}]}]';
  const zip = Buffer.concat([Buffer.from("PK\x03\x04"), randomBytes(2 ** 21)]).toString("base64");
  for (const code of [zip, `// ${'é"😀\n'.repeat(300_000)}`]) {
    const body = `{"exec":${JSON.stringify({ kind: "nodejs", code })},${parameters}}`;
    expect((await api("PUT", "actions/f?overwrite=true", body)).status).toBe(200);
    const { json, text } = await api("GET", "actions/f");
    expect([json.exec.code === code, text.includes(parameters)]).toEqual([true, true]);
  }
  const refused = await api("PUT", "actions/g", `{"exec":{"kind":"nodejs","binary":true,"code":"${zip}!"}}`);
  expect(refused).toMatchObject({ status: 400, text: expect.stringContaining("not base64") });
});

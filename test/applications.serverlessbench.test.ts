import { Applications } from "@fireworks/benchmarks";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "./support/platform.ts";

const stack = new AsyncDisposableStack();
let applications: Applications;
beforeAll(async () => {
  // Room for three clones, where the smart home needs eight at once.
  applications = await Applications.open(stack, { FW_MEMORY_MB: "1200" });
  await applications.deploy(/^(alexa|wage)-/, { fresh: true, spares: 0 });
  await applications.couch.db.create("reminder");
});
afterAll(() => stack.disposeAsync());

const statistics = async () => (await applications.couch.use("wage-statistics").get("statistics")).statistics;

test("Alexa tells a fact, and asks again when it hears no verb", async () => {
  expect(await applications.say("ask fact to tell me a fact")).toMatch(/^<speak>Here is your fact: .+\.<\/speak>$/);
  expect(await applications.say("mumble")).toContain("say it again");
});

test("Alexa keeps reminders in CouchDB", async () => {
  for (const item of ["key", "wallet", "key"]) await applications.say(`open reminder to associate ${item} with work`);
  expect(await applications.say("open reminder to get items for work")).toBe(
    "<speak>For work, bring key, wallet.</speak>",
  );
  expect((await applications.couch.use("reminder").get("work")).items).toEqual(["key", "wallet"]);
});

test("Alexa switches five devices on, for the right password alone, on a host too small for the chain", async () => {
  expect(await applications.say("open smarthome to I love Taylor Swift")).toContain(
    "door: switch ON, light: switch ON, tv: switch ON, air-conditioning: switch ON, plug: switch ON",
  );
  expect(await applications.say("open smarthome to I love Mondays")).toContain("not the password");
});

test("a wage is inserted after the reply, and its change fires the analysis", async () => {
  await applications.connectAnalysis();
  const began = Date.now();
  expect(
    await applications.invoke("wage-insert", {
      id: 50,
      name: "new",
      role: "staff",
      base: 3000,
      merit: 2000,
      operator: 7,
    }),
  ).toEqual({});
  const activations = await applications.activationsSince(began, 11);
  expect((await applications.couch.use("wage").get("id50"))["wage-person"]).toMatchObject({
    total: 6500,
    realpay: expect.closeTo(4806.5),
  });
  // Four staff on 5,000 with merits of 0, 300, 600 and 900, and the new one.
  expect(await statistics()).toMatchObject({
    operator: 7,
    statistics: {
      total: 94_000,
      "average-realpay": { staff: expect.closeTo((0.9613 * 26_800) / 5) },
      "average-merit-percent": { staff: expect.closeTo(3800 / 23_000), manager: expect.closeTo(1500 / 24_000) },
    },
  });
  expect(activations.find(({ name }) => name === "wage-analysis-result").logs.join()).toContain(
    "wage analysis result: ",
  );
});

test("the feed resumes after a restart, with the change that it missed and none that it had seen", async () => {
  const { platform, couch } = applications;
  platform.env.FW_PORT = new URL(platform.status.url).port;
  await platform.json("down");
  await couch
    .use("wage")
    .insert({ _id: "id51", "wage-person": { role: "manager", base: 1, merit: 0, total: 1501, operator: 8 } });
  await platform.up();
  await eventually(async () =>
    expect(await statistics()).toMatchObject({ operator: 8, statistics: { total: 95_501 } }),
  );
  expect(await applications.client.activations.list({ name: "data-inserted" })).toHaveLength(2);
});

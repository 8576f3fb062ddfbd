import { expect, test } from "vitest";
import { eventually, recorder, usePlatform } from "./support/platform.ts";

const platform = usePlatform();

test("a function with no sample is compiled from its live calls, none of which is repeated", async () => {
  const { fw } = platform;
  const server = await recorder();
  const source = `import urllib.request
def weigh(items, factor):
    total = 0
    for item in items:
        total += item * factor
    return total
def main(params):
    if "note" not in params:
        return {}
    urllib.request.urlopen(f"http://host.fw.internal:${server.port}/{params['note']}").close()
    return {"total": weigh(range(200_000), params["factor"]), "note": params["note"]}
`;
  const deployed = await platform.deploy("weigh.py", source, "--allow", `host:${server.port}`);
  expect([deployed.snapshot.stage, deployed.jit.compiled]).toEqual(["post-load", []]);

  const notes = [];
  const learntFrom = async (factor) => {
    const note = `private-${notes.length}`;
    notes.push(`/${note}`);
    expect(await fw.call("weigh", { note, factor })).toEqual({ note, total: 19_999_900_000 * factor });
    const { clones } = await fw.json("inspect", "weigh");
    return clones[0].learnt?.functions.find(({ name }) => name === "weigh")?.types;
  };
  await eventually(async () => expect(await learntFrom(3)).toContain("factor: int"));
  await eventually(async () => expect(await learntFrom(0.5)).toContain("factor: int | float"));
  await learntFrom(3);
  expect(server.paths).toEqual(notes);
  expect((await fw.run(["inspect", "weigh"])).stdout).toMatch(
    /learnt +from live calls.*weigh\(items: range, factor: int \| float/s,
  );

  await fw.json("down");
  await fw.up();
  await eventually(async () => expect(await learntFrom(0.5)).toContain("factor: int | float"));
  expect(platform.log().match(/compiled weigh again/g).length).toBeLessThanOrEqual(4);
});

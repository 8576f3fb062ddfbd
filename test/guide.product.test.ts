import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SCRATCH } from "@fireworks/benchmarks";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "./support/folder.ts";
import { installPackages, succeed, usersEnvironment } from "./support/installed.ts";
import { CHECKOUT } from "./support/platform.ts";

const SEPARATOR = "-- a comment was here --\n";

test("the guide's commands work, and each prints what the comment after it says", () => {
  installPackages("curl", "openssl");
  const cwd = folderWith({}, { parent: SCRATCH });
  cpSync(join(CHECKOUT, "examples/shop"), join(cwd, "examples/shop"), { recursive: true });
  const env = usersEnvironment({ FW_HOME: join(cwd, "home"), no_proxy: "shop.example.com" });
  env.PATH = `${CHECKOUT}:${env.PATH}`;
  onTestFinished(() => succeed(["fw", "down"], { env }));

  const blocks = readFileSync(join(CHECKOUT, "docs/guide.md"), "utf8").matchAll(/^```sh\n(.*?)^```/gms);
  const script = [...blocks].map(([, lines]) => lines).join("");
  const promised = [...script.matchAll(/^# (.*)$/gm)].map(([, text]) => expect.stringContaining(text));
  const marked = script.replace(/^# .*$/gm, `printf %s '${SEPARATOR}'`);
  const printed = succeed(["bash", "-eu", "-c", marked], { cwd, env }).split(SEPARATOR);
  expect(promised).toHaveLength(7);
  expect(printed).toEqual([...promised, ""]);
});

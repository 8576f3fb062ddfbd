import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { folderWith } from "../../../test/support/folder.ts";
import { startTestPlatform } from "../../controller/test/test-platform.ts";
import { runCli } from "../../daemon/src/program.ts";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

export async function fw(...args) {
  const seen = { stdout: "", stderr: "" };
  const spies = Object.keys(seen).map((stream) =>
    vi.spyOn(process[stream], "write").mockImplementation((text) => {
      seen[stream] += text;
      return true;
    }),
  );
  await runCli(args);
  for (const spy of spies) spy.mockRestore();
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { ...seen, status, json: args.includes("--json") ? JSON.parse(seen.stdout) : undefined };
}

/** Points the commands at a controller with a scripted invoker. */
export async function remotePlatform(files = {}) {
  const platform = await startTestPlatform();
  vi.stubEnv("FW_URL", `${platform.controller.url}/`);
  vi.stubEnv("FW_KEY", platform.controller.key);
  const folder = folderWith({ "hello.js": "function main() {}", ...files });
  const built = () => platform.invoker.received("build").at(-1).version;
  return { ...platform, folder, hello: join(folder, "hello.js"), built };
}

import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { ActivationFeed } from "@fireworks/cli/activation-feed.ts";
import { formatActivation } from "@fireworks/cli/activation-report.ts";
import { ApiClient, type Endpoint, own } from "@fireworks/cli/api-client.ts";
import { formatMs } from "@fireworks/cli/format.ts";
import type { Output } from "@fireworks/cli/output.ts";
import { type FunctionPlan, pack } from "@fireworks/cli/project/deploy.ts";
import { type Deployed, deployProject } from "@fireworks/cli/project/deploy-project.ts";
import type { Project } from "@fireworks/cli/project/project-file.ts";
import { FwError, type Settings } from "@fireworks/core";
import { temporaryFolder } from "@fireworks/native";
import { destination, pino } from "pino";
import { startPlatform } from "../platform.ts";
import { Watcher } from "./watcher.ts";

const POLL_MS = 150;

export interface DevSource {
  /** The project file, if there is one. */
  file: string | undefined;
  read(): Project;
}

/** Runs a platform of its own, whose data goes when it stops, until it is interrupted. */
export async function runDevSession(given: Settings, source: DevSource, output: Output): Promise<void> {
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stopping.abort());
  // A path that is wrong from the start is no edit to wait out.
  await Promise.all(source.read().functions.map(pack));

  await using stack = new AsyncDisposableStack();
  const settings = {
    ...given,
    home: await temporaryFolder(stack, given.vmm === "process" ? tmpdir() : "/var/tmp", "fw-dev-"),
  };
  const platform = stack.use(
    await startPlatform(settings, "all", pino({ level: "error" }, destination(process.stderr.fd))),
  );
  const endpoint = platform.endpoint as Endpoint;
  const api = new ApiClient(endpoint);
  const show = (text: string): void => (output.json ? output.say(text) : output.print(text));

  let [hasChanged, hasBuilt] = [false, false];
  let building = Promise.resolve();
  const watcher = stack.use(
    new Watcher(() => {
      if (!hasChanged) building = building.then(build);
      hasChanged = true;
    }),
  );
  async function build(): Promise<void> {
    hasChanged = false;
    const began = performance.now();
    try {
      const project = source.read();
      watcher.follow(
        [source.file ?? [], ...project.functions.map(({ path, flags }) => [path, ...(flags.envFile ?? [])])].flat(),
      );
      const changed = (await deployForDev(api, project)).filter(({ changed }) => changed);
      for (const { name, url } of changed)
        show(`${name} is ${hasBuilt ? "reloaded" : `at ${url}`} (${formatMs(performance.now() - began)})`);
      hasBuilt = true;
    } catch (thrown) {
      if (stopping.signal.aborted) return;
      output.say(
        `error: ${FwError.from(thrown).message}\n${hasBuilt ? "The last good build still serves." : "Waiting for a change."}`,
      );
    }
  }
  building = build();
  await building;
  output.result(
    { ...endpoint, pid: process.pid },
    `The console is at ${endpoint.url}/#key=${endpoint.key}\nCtrl-C stops it.`,
  );

  const feed = new ActivationFeed(api, {});
  while (await sleep(POLL_MS, true, { signal: stopping.signal }).catch(() => false)) {
    for (const text of await feed.next()) show(formatActivation(JSON.parse(text)));
  }
}

/** Functions are public, and take their secrets from variables of the same names. */
async function deployForDev(api: ApiClient, { functions, sequences }: Project): Promise<Deployed[]> {
  for (const { name } of functions.flatMap(({ flags }) => flags.secret ?? [])) {
    const body = Buffer.from(process.env[name] ?? "");
    if (body.length === 0)
      throw new FwError("SECRET_MISSING", `\`fw dev\` takes the secret ${name} from its environment, which lacks it.`);
    await api.send({ method: "PUT", path: own("secrets", name), body });
  }
  const asPublic = ({ path, flags }: FunctionPlan) => pack({ path, flags: { ...flags, public: true } });
  return deployProject(api, await Promise.all(functions.map(asPublic)), sequences, () => {});
}

import { statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ActivationFeed } from "@fireworks/cli/activation-feed.ts";
import { formatActivation } from "@fireworks/cli/activation-report.ts";
import { ApiClient, type Endpoint, ownPath } from "@fireworks/cli/api-client.ts";
import { formatMs } from "@fireworks/cli/format.ts";
import type { Output } from "@fireworks/cli/output.ts";
import { type FunctionPlan, pack } from "@fireworks/cli/project/deploy.ts";
import { addressesOf, type Deployed, deployProject } from "@fireworks/cli/project/deploy-project.ts";
import type { Project } from "@fireworks/cli/project/project.ts";
import { workspaceAround } from "@fireworks/cli/source/workspace.ts";
import { FwError, type Progress, type Settings } from "@fireworks/core";
import { LOCK_FILES } from "@fireworks/core/node-workspace";
import { temporaryFolder } from "@fireworks/native";
import pLimit from "p-limit";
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
  // Later mistakes wait for the next edit, but one that is there from the start, such as a wrong path, ends
  // the command.
  const first = source.read();
  await Promise.all(first.functions.map(pack));
  for (const note of first.notes ?? []) output.say(note);

  await using stack = new AsyncDisposableStack();
  const home = await temporaryFolder(stack, given.vmm === "process" ? tmpdir() : "/var/tmp", "fw-dev-");
  const log = pino({ level: "error" }, destination(process.stderr.fd));
  const platform = stack.use(await startPlatform({ ...given, home }, "all", log));
  const endpoint = platform.endpoint as Endpoint;
  const api = new ApiClient(endpoint);
  const show = (text: string): void => (output.json ? output.say(text) : output.print(text));

  const oneAtATime = pLimit(1);
  const watcher = stack.use(new Watcher(queueBuild));
  let hasBuilt = false;

  /** A build that has not begun will see this change too, so at most one waits. */
  function queueBuild(): void {
    if (oneAtATime.pendingCount === 0) void oneAtATime(build);
  }

  /** Reports its own failure, and never rejects. */
  async function build(): Promise<void> {
    const began = performance.now();
    try {
      const project = source.read();
      watcher.follow(pathsToWatch(source.file, project));
      const deployed = await deployForDev(api, project, (event) => {
        if (event.type === "output") output.say(event.lines.join("\n"));
      });
      for (const [index, entry] of deployed.entries()) {
        if (!entry.changed) continue;
        const state = hasBuilt ? "reloaded" : `at ${addressesOf(entry, project.functions[index])}`;
        show(`${entry.name} is ${state} (${formatMs(performance.now() - began)})`);
      }
      hasBuilt = true;
    } catch (thrown) {
      // Stopping the platform breaks a build that is under way, which is no news to the user.
      if (stopping.signal.aborted) return;
      const next = hasBuilt ? "The last good build still serves." : "Waiting for a change.";
      output.say(`error: ${FwError.from(thrown).message}\n${next}`);
    }
  }

  await oneAtATime(build);
  output.result(
    { ...endpoint, pid: process.pid },
    `The console is at ${endpoint.url}/#key=${endpoint.key}\nCtrl-C stops it.`,
  );

  const feed = new ActivationFeed(api, {});
  // The sleep rejects only when a signal aborts it, which is how the loop ends.
  while (await sleep(POLL_MS, true, { signal: stopping.signal }).catch(() => false)) {
    for (const text of await feed.next()) show(formatActivation(JSON.parse(text)));
  }
}

function pathsToWatch(projectFile: string | undefined, { functions }: Project): string[] {
  const paths = functions.flatMap(({ path, flags, service }) => [
    path,
    ...(flags.envFile ?? []),
    ...(service?.layers ?? []).map((layer) => layer.path),
    ...siblingsToWatch(path),
  ]);
  return projectFile === undefined ? paths : [projectFile, ...paths];
}

function siblingsToWatch(path: string): string[] {
  const workspace = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? workspaceAround(path, []) : undefined;
  if (!workspace) return [];
  return [...workspace.packed, ...Object.values(LOCK_FILES).flat()].map((name) => join(workspace.root, name));
}

/** Functions are public, and take their secrets from variables of the same names. */
async function deployForDev(
  api: ApiClient,
  { functions, sequences }: Project,
  onProgress: Progress,
): Promise<Deployed[]> {
  const secretsOf = ({ flags }: FunctionPlan) => [
    ...(flags.secret ?? []).map(({ name }) => name),
    ...(flags.buildSecret ?? []),
  ];
  for (const name of functions.flatMap(secretsOf)) {
    const body = Buffer.from(process.env[name] ?? "");
    if (body.length === 0) {
      throw new FwError("SECRET_MISSING", `\`fw dev\` takes the secret ${name} from its environment, which lacks it.`);
    }
    await api.send({ method: "PUT", path: ownPath("secrets", name), body });
  }
  const asPublic = (plan: FunctionPlan) => pack({ ...plan, flags: { ...plan.flags, public: true } });
  return deployProject(api, await Promise.all(functions.map(asPublic)), sequences, onProgress);
}

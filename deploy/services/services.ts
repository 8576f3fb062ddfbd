import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FwError, type Settings } from "@fireworks/core";
import { birthOf, endsOn, isAlive, lock, type ProcessIdentity } from "@fireworks/native";
import { SLOW_STEP_MS } from "../host/recipe.ts";
import type { Say } from "../host/toolchain.ts";
import { ensureCertificate } from "./certificate.ts";
import { couchdb } from "./couchdb.ts";
import { freePort } from "./free-port.ts";
import { kafka } from "./kafka.ts";
import { Plan, type Service, type Setting } from "./service.ts";

const SERVICES = { kafka, couchdb };
export type ServiceName = keyof typeof SERVICES;
export type ServiceChoices = Partial<Pick<Plan, "host" | "kafkaPort" | "couchdbPort">>;

const START_MS = 180_000;
const STOP_MS = 60_000;
const POLL_MS = 100;
const WATCH_MS = 1000;

const newPassword = (): string => randomBytes(16).toString("hex");
const folderOf = ({ home }: Settings, name = ""): string => join(home, "services", name);

/** Starts those that are not running, and returns the settings with which a platform uses them. */
export async function startServices(
  settings: Settings,
  say: Say,
  names: ServiceName[],
  choices: ServiceChoices,
): Promise<Record<string, string>> {
  using _ = await lock(folderOf(settings, "lock"), SLOW_STEP_MS);
  const plan = await planFor(settings, choices);
  const isLoopback = plan.host.startsWith("127.");
  const tls = isLoopback ? undefined : await ensureCertificate(settings, say, folderOf(settings), plan.host);
  const setting = { ...plan, tls };
  const starts = await Promise.allSettled(
    names.map((name) => running(settings, name) ?? start(settings, say, name, setting)),
  );
  for (const outcome of starts) if (outcome.status === "rejected") throw outcome.reason;
  return Object.assign({}, ...names.map((name) => SERVICES[name].variables(setting)));
}

/** Starts again whichever of them ends, until `signal` is aborted. Then it stops them. */
export async function keepServices(
  settings: Settings,
  say: Say,
  names: ServiceName[],
  signal: AbortSignal,
): Promise<void> {
  await using stack = new AsyncDisposableStack();
  stack.defer(async () => void (await stopServices(settings, names)));
  while (!signal.aborted) {
    const ended = names.filter((name) => !running(settings, name));
    // One that cannot start must not take the other down, so it is tried again.
    if (ended.length > 0) await startServices(settings, say, ended, {}).catch((error) => say(error.message));
    // The pause is cut short only by the signal, which also ends the loop.
    await sleep(WATCH_MS, undefined, { signal }).catch(() => {});
  }
}

/** Returns those that were running. */
export async function stopServices(settings: Settings, names: ServiceName[]): Promise<ServiceName[]> {
  const stopped: ServiceName[] = [];
  for (const name of names) {
    const identity = running(settings, name);
    if (!identity) continue;
    await stop(identity);
    stopped.push(name);
  }
  return stopped;
}

async function stop(identity: ProcessIdentity): Promise<void> {
  const hasEnded = await endsOn("SIGTERM", identity, STOP_MS);
  if (!hasEnded) await endsOn("SIGKILL", identity, STOP_MS);
}

function running(settings: Settings, name: string): ProcessIdentity | undefined {
  const file = join(folderOf(settings, name), "process.json");
  const identity: ProcessIdentity | undefined = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
  return identity && isAlive(identity) ? identity : undefined;
}

async function start(settings: Settings, say: Say, name: ServiceName, setting: Setting): Promise<void> {
  const service = SERVICES[name];
  const folder = folderOf(settings, name);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const { program, args, env } = await service.prepare(settings, say, folder, setting);
  say(`Starting ${service.title}`);

  await using stack = new AsyncDisposableStack();
  const logFile = join(folder, "output.log");
  const log = openSync(logFile, "w");
  const child = spawn(program, args, {
    cwd: folder,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  await once(child, "spawn");
  const identity = { pid: child.pid ?? 0, birth: birthOf(child.pid ?? 0) ?? "" };
  stack.defer(() => stop(identity));
  child.unref();
  writeFileSync(join(folder, "process.json"), JSON.stringify(identity));

  await waitUntilReady(service, setting, identity, logFile);
  stack.move();
}

async function waitUntilReady(
  service: Service,
  setting: Setting,
  identity: ProcessIdentity,
  logFile: string,
): Promise<void> {
  const deadline = Date.now() + START_MS;
  for (;;) {
    const isReady = await service.isReady(setting, readFileSync(logFile, "utf8"));
    if (isReady) return;
    if (!isAlive(identity) || Date.now() >= deadline) throw startFailure(service, logFile);
    await sleep(POLL_MS);
  }
}

function startFailure({ title }: Service, logFile: string): FwError {
  const lines = readFileSync(logFile, "utf8").split("\n");
  const cause = lines.findLast((line) => /Exception|eaddrinuse|error/i.test(line)) ?? "";
  return new FwError("SETUP_FAILED", `${title} did not start. ${cause.slice(0, 300)}`, { remedy: `See ${logFile}.` });
}

async function planFor(settings: Settings, choices: ServiceChoices): Promise<Plan> {
  const file = folderOf(settings, "plan.json");
  // One that an earlier release wrote has no password for Kafka.
  const kept = existsSync(file)
    ? Plan.partial({ kafkaPassword: true }).parse(JSON.parse(readFileSync(file, "utf8")))
    : undefined;
  const fresh = {
    host: "127.0.0.1",
    kafkaPort: 9092,
    kafkaControllerPort: 0,
    kafkaPassword: newPassword(),
    couchdbPort: 5984,
    couchdbPassword: newPassword(),
  };
  const { data: plan } = Plan.safeParse({ ...fresh, ...kept, ...choices });
  if (!plan || plan.host === "0.0.0.0") {
    throw new FwError("BAD_REQUEST", "--host must be the IPv4 address at which the other hosts reach this one.");
  }
  for (const port of ["kafkaPort", "kafkaControllerPort", "couchdbPort"] as const) {
    // Port 0 asks for any free one.
    if (plan[port] === 0) plan[port] = kept?.[port] ?? (await freePort());
  }
  const hasChanged = kept !== undefined && JSON.stringify(plan) !== JSON.stringify(kept);
  if (hasChanged && Object.keys(SERVICES).some((name) => running(settings, name))) {
    throw new FwError("CONFLICT", "The services are running at another address, or with no password.", {
      remedy: "Run `fw services down` first.",
    });
  }
  writeFileSync(file, JSON.stringify(plan), { mode: 0o600 });
  return plan;
}

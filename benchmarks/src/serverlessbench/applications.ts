import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type ActivationSummary, type BuildReport, GUEST_NETWORK, inParallel } from "@fireworks/core";
import nano, { type ServerScope } from "nano";
import openwhisk, { type Client } from "openwhisk";
import { Installation } from "../installation.ts";
import { type ActionPlan, ANALYSIS_STEPS, actionPlans, DEVICES, zipOf } from "./actions.ts";

const WAIT_MS = 20 * 60_000;
const POLL_MS = 500;
const ROLES = ["staff", "teamleader", "manager"];

export interface Activation
  extends Pick<ActivationSummary, "activationId" | "name" | "start" | "end" | "timing" | "startKind"> {
  logs: string[];
  response: { success: boolean; result: unknown };
}

export interface Wage {
  id: number;
  name: string;
  role: string;
  base: number;
  merit: number;
  operator: number;
}

/**
 * ServerlessBench's applications on a platform of their own, with CouchDB and five devices, driven by OpenWhisk's
 * client.
 */
export class Applications {
  readonly platform: Installation;
  readonly client: Client;
  readonly couch: ServerScope;
  /** The stage of each action's snapshot. */
  readonly stages: Record<string, string> = {};
  readonly seeded: Wage[] = Array.from({ length: 10 }, (_, id) => {
    const role = ROLES[id % ROLES.length] as string;
    return { id, name: `person ${id}`, role, base: role === "staff" ? 5000 : 8000, merit: 100 * id, operator: 1 };
  });
  readonly #plans: ActionPlan[];
  readonly #guestsCouchUrl: string;

  private constructor(
    platform: Installation,
    couchUrl: string,
    plans: (couchUrl: string) => ActionPlan[],
    host: string,
  ) {
    this.platform = platform;
    this.client = openwhisk({ apihost: platform.status.url, api_key: platform.status.key });
    this.couch = nano(couchUrl);
    this.#guestsCouchUrl = couchUrl.replace("127.0.0.1", GUEST_NETWORK.hostName);
    this.#plans = plans(couchUrl.replace("127.0.0.1", host));
  }

  /** What it holds is released with `stack`. */
  static async open(stack: AsyncDisposableStack, settings: NodeJS.ProcessEnv): Promise<Applications> {
    const platform = stack.use(
      await Installation.start({ FW_BLOCKING_SECONDS: "1200", FW_MEMORY_MB: "8192", ...settings }),
    );
    const { FW_COUCHDB = "" } = await platform.startServices(stack, "couchdb");
    const devicePorts = await Promise.all(DEVICES.map((device) => startDevice(stack, device)));
    const allow = [...devicePorts, new URL(FW_COUCHDB).port].flatMap((port) => ["--allow", `host:${port}`]);
    await platform.json("namespace", "set", "guest", ...allow);
    // A plain process is on the host itself.
    const host = platform.status.vmm === "process" ? "127.0.0.1" : GUEST_NETWORK.hostName;
    const onHost = (plan: ActionPlan): ActionPlan =>
      plan.parameters?.IP ? { ...plan, parameters: { ...plan.parameters, IP: host } } : plan;
    return new Applications(platform, FW_COUCHDB, (url) => actionPlans(url, devicePorts).map(onHost), host);
  }

  /** Deploys the actions whose names match, two at a time. `options` are Fireworks's own. */
  async deploy(names: RegExp, options: object, memory?: number): Promise<void> {
    const plans = this.#plans.filter(({ name }) => names.test(name));
    const pairs = (values: object) => Object.entries(values).map(([key, value]) => ({ key, value }));
    await inParallel(plans.length, 2, async (index) => {
      const plan = plans[index] as ActionPlan;
      const body = {
        exec: { kind: "nodejs:10", code: zipOf(plan).toString("base64"), main: plan.main },
        parameters: pairs(plan.parameters ?? {}),
        annotations: pairs({ "provide-api-key": plan.callsOthers ?? false }),
        limits: { timeout: 900_000, memory },
        options: { ...options, style: "openwhisk", warmup: plan.sample ? [plan.sample] : [] },
      };
      const path = `namespaces/_/actions/${plan.name}?overwrite=true`;
      const { report } = await this.platform.api<{ report: BuildReport }>("PUT", path, body);
      this.stages[plan.name] = report.snapshot.stage;
    });
  }

  /** Seeds the wages, and has each new one fire the analysis. */
  async connectAnalysis(): Promise<void> {
    for (const name of ["wage", "wage-statistics"]) await this.couch.db.create(name);
    const docs = this.seeded.map((wage) => ({
      _id: `id${wage.id}`,
      "wage-person": { ...wage, total: wage.base + wage.merit + 1500 },
    }));
    await this.couch.use("wage").bulk({ docs });
    const { packages, triggers, feeds, rules } = this.client;
    const binding = {
      binding: { namespace: "whisk.system", name: "couchdb" },
      parameters: [{ key: "url", value: this.#guestsCouchUrl }],
    };
    await packages.create({ name: "wages-db", package: binding });
    await this.platform.json("sequence", "wage-analysis", "wages-db/read", ...ANALYSIS_STEPS);
    await triggers.create({ name: "data-inserted" });
    await feeds.create({ name: "wages-db/changes", trigger: "data-inserted", params: { dbname: "wage" } });
    await rules.create({ name: "data-analysis", trigger: "data-inserted", action: "wage-analysis" });
  }

  async invoke<Result>(name: string, params: object): Promise<Result> {
    return (await this.client.actions.invoke({ name, params, blocking: true, result: true })) as Result;
  }

  async say(utter: string): Promise<string> {
    const { response, speakOutput } = await this.invoke<{
      response?: { outputSpeech: { ssml: string } };
      speakOutput: string;
    }>("alexa-frontend", { utter });
    return response?.outputSpeech.ssml ?? speakOutput;
  }

  /** Waits until `count` activations have begun since then, and returns them, oldest first. */
  async activationsSince(since: number, count: number): Promise<Activation[]> {
    for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
      const found = (await this.client.activations.list({ since, docs: true, limit: 200 })) as unknown as Activation[];
      const failed = found.find(({ response }) => !response.success);
      if (failed) throw new Error(`${failed.name} failed: ${JSON.stringify(failed.response.result)}`);
      if (found.length >= count) return found.reverse();
    }
    throw new Error(`${count} activations did not end in time.`);
  }
}

async function startDevice(stack: AsyncDisposableStack, name: string): Promise<number> {
  const server = createServer(async (request, response) => {
    // A body that is not JSON names no switch, and the caller's check of the answer then fails.
    const { req_switch } = (await json(request).catch(() => ({}))) as { req_switch?: string };
    response.end(`${name}: switch ${req_switch}`);
  });
  stack.defer(() => {
    server.close();
    server.closeAllConnections();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

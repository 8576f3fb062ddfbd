import { globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { GUEST_NETWORK } from "@fireworks/core";
import { zipSync } from "fflate";
import { workloadPath } from "../measure.ts";

export const DEVICES = ["door", "light", "tv", "air-conditioning", "plug"];
export const PASSWORD = "Taylor Swift";
export const ANALYSIS_STEPS = [
  "wage-fillup",
  "wage-analysis-total",
  "wage-analysis-realpay",
  "wage-analysis-merit-percent",
  "wage-analysis-result",
];

export interface ActionPlan {
  name: string;
  /** A folder of the workload, and `FILE.EXPORT` in it. */
  folder: string;
  main: string;
  /** Some of those in the workload's package.json. */
  packages?: string[];
  parameters?: Record<string, unknown>;
  callsOthers?: boolean;
  /** A warm-up input that needs no network, if the action has one. */
  sample?: object;
}

const SKILL = ["ask-sdk-core", "ask-sdk-model"];
const HELP = { version: "1.0", request: { type: "IntentRequest", intent: { name: "AMAZON.HelpIntent" } } };
const ROLE_SUMS = { statistics: { staff: 1, teamleader: 1, manager: 1 } };
const SUMS = {
  base: ROLE_SUMS,
  merit: ROLE_SUMS,
  total: { statistics: { total: 9, "staff-number": 1, "teamleader-number": 1, "manager-number": 0 } },
};

export function actionPlans(couchUrl: string, devicePorts: number[]): ActionPlan[] {
  const skill = { folder: "alexa", packages: SKILL, sample: HELP };
  const storage = { folder: "wages", packages: ["nano"] };
  const wages = { COUCHDB_URL: couchUrl, COUCHDB_DATABASE: "wage" };
  return [
    { name: "alexa-frontend", folder: "alexa", main: "frontend.main", callsOthers: true, sample: {} },
    { name: "alexa-interact", folder: "alexa", main: "interact.main", callsOthers: true },
    { ...skill, name: "alexa-fact", main: "fact.main" },
    {
      ...skill,
      name: "alexa-reminder",
      main: "reminder.main",
      packages: [...SKILL, "nano"],
      parameters: { COUCHDB_URL: couchUrl, DATABASE: "reminder" },
    },
    {
      ...skill,
      name: "alexa-smarthome",
      main: "smarthome.main",
      callsOthers: true,
      parameters: { SMARTHOME_PASSWORD: PASSWORD },
    },
    ...DEVICES.map((device, index) => ({
      ...skill,
      name: `alexa-home-${device}`,
      main: "device.main",
      parameters: { IP: GUEST_NETWORK.hostName, PORT: devicePorts[index] },
    })),
    { name: "wage-insert", folder: "wages", main: "insertion.insert", callsOthers: true, sample: {} },
    { name: "wage-format", folder: "wages", main: "insertion.format", callsOthers: true },
    { ...storage, name: "wage-db-writer", main: "storage.write", parameters: wages },
    { ...storage, name: "wage-fillup", main: "storage.fillUp", parameters: wages },
    { name: "wage-analysis-total", folder: "wages", main: "analysis.total", sample: SUMS },
    { name: "wage-analysis-realpay", folder: "wages", main: "analysis.realPay", sample: SUMS },
    { name: "wage-analysis-merit-percent", folder: "wages", main: "analysis.meritPercent", sample: SUMS },
    {
      ...storage,
      name: "wage-analysis-result",
      main: "storage.saveResult",
      parameters: { COUCHDB_URL: couchUrl, COUCHDB_DATABASE_STATISTICS: "wage-statistics" },
    },
    ...["addOne", "send", "receive"].map((name) => ({ name, folder: "", main: `chains.${name}`, sample: {} })),
  ];
}

export function zipOf({ folder, packages = [] }: ActionPlan): Buffer {
  const root = workloadPath(join("serverlessbench", folder));
  const paths = globSync(folder ? "**" : "*.js", { cwd: root }).filter((path) => statSync(join(root, path)).isFile());
  const { dependencies } = JSON.parse(readFileSync(workloadPath("serverlessbench/package.json"), "utf8"));
  const manifest = { dependencies: Object.fromEntries(packages.map((name) => [name, dependencies[name]])) };
  const files = paths.map((path) => [path, readFileSync(join(root, path))]);
  return Buffer.from(zipSync({ ...Object.fromEntries(files), "package.json": Buffer.from(JSON.stringify(manifest)) }));
}

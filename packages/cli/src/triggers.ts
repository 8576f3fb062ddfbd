import { createHash } from "node:crypto";
import { FwError, type Progress } from "@fireworks/core";
import { type ApiClient, ownPath, unlessMissing } from "./api-client.ts";

export interface Feed {
  action: string;
  parameters: Record<string, unknown>;
}

export interface TriggerPlan {
  /** Each gets a rule. */
  actions: string[];
  feed?: Feed | undefined;
}

export interface TriggerView {
  name: string;
  annotations: { key: string; value: unknown }[];
  rules?: Record<string, { action: { path: string; name: string }; status: string }>;
}

const absolute = (name: string): string => (name.startsWith("/") ? name : `/_/${name}`);

/** Joins two names into a valid one. If that loses characters, a hash keeps it apart from names that look alike. */
function derivedName(from: string, purpose: string): string {
  const plain = `${from}-${purpose}`;
  if (/^\w[\w@.-]{0,200}$/.test(plain)) return plain;
  const hash = createHash("sha256").update(plain).digest("hex").slice(0, 8);
  return `${plain.replace(/\W+/g, "-").slice(0, 200)}-${hash}`;
}

const digestOf = (feed: Feed): string => createHash("sha256").update(JSON.stringify(feed)).digest("hex");

/** Makes the trigger with its rules and its feed, or none of them. */
export async function createTrigger(api: ApiClient, name: string, { actions, feed }: TriggerPlan): Promise<void> {
  const put = (path: string[], body: object) => api.send({ method: "PUT", path, body: JSON.stringify(body) });
  const annotations: TriggerView["annotations"] = [];
  if (feed) annotations.push({ key: "feed", value: `/whisk.system/${feed.action}` });
  if (feed?.parameters.cron) annotations.push({ key: "cron", value: feed.parameters.cron });
  // `setSchedules` reads this to see whether a schedule has changed.
  if (feed?.action.startsWith("alarms/")) annotations.push({ key: "schedule", value: digestOf(feed) });
  await put(ownPath("triggers", name), { annotations });
  try {
    for (const action of actions) {
      await put(ownPath("rules", derivedName(name, action)), { trigger: absolute(name), action: absolute(action) });
    }
    if (!feed) return;
    const body = JSON.stringify({ ...feed.parameters, lifecycleEvent: "CREATE", triggerName: absolute(name) });
    const path = ["namespaces", "whisk.system", "actions", feed.action];
    const { status, text } = await api.send({ method: "POST", path, query: { wait: true, result: true }, body });
    const { error, remedy } = JSON.parse(text);
    if (status !== 200) throw new FwError("BAD_REQUEST", error, { remedy });
  } catch (error) {
    await deleteTrigger(api, name);
    throw error;
  }
}

/** Its rules and its built-in feed go with it. */
export async function deleteTrigger(api: ApiClient, name: string): Promise<void> {
  const { rules = {} } = await api.json<TriggerView>({ path: ownPath("triggers", name) });
  await api.send({ method: "DELETE", path: ownPath("triggers", name) });
  for (const rule of Object.keys(rules)) {
    await api.send({ method: "DELETE", path: ownPath("rules", rule.slice(rule.indexOf("/") + 1)) });
  }
}

/** For refusing a bad schedule before its function is deployed, and not after. */
export async function checkCron(cron: string | undefined): Promise<void> {
  if (cron === undefined) return;
  const { parseCron } = await import("@fireworks/core/cron");
  parseCron(cron);
}

export const feedsOfCron = (cron: string | undefined): Feed[] =>
  cron ? [{ action: "alarms/alarm", parameters: { cron } }] : [];

/** Gives a function these schedules, in place of those that earlier deploys gave it. */
export async function setSchedules(
  api: ApiClient,
  functionName: string,
  feeds: Feed[],
  onProgress: Progress,
): Promise<void> {
  if (feeds.length === 0) {
    // A key for one function may not look at triggers, so its deploys leave them as they are.
    const access = await api.json<{ function?: string }>({ path: ["key"] });
    if (access.function !== undefined) return;
  }
  for (let index = 0; ; index++) {
    const name = derivedName(functionName, index === 0 ? "fw-cron" : `fw-cron-${index + 1}`);
    const feed = feeds[index];
    const old = await unlessMissing(api.json<TriggerView>({ path: ownPath("triggers", name) }));
    if (!old && !feed) return;
    const isSame = feed && old?.annotations.some(({ key, value }) => key === "schedule" && value === digestOf(feed));
    if (isSame && Object.keys(old?.rules ?? {}).length > 0) continue;
    if (old) await deleteTrigger(api, name);
    if (feed) await createTrigger(api, name, { actions: [functionName], feed });
    if (old) onProgress({ type: "output", lines: [`${functionName}: a schedule ${feed ? "changes" : "is dropped"}`] });
  }
}

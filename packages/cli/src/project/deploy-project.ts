import { FwError, type Progress } from "@fireworks/core";
import { type ApiClient, listActions } from "../api-client.ts";
import { feedsOfCron, setSchedules } from "../triggers.ts";
import { deployFunction, deploySequence, type FunctionPlan, type Packed, SERVICE_ANNOTATION } from "./deploy.ts";
import type { Project } from "./project.ts";

export interface Deployed {
  name: string;
  version: string;
  url: string;
  origin: string;
  changed: boolean;
  warnings?: string[];
}

/** Deploys what differs from what is live, in the file's order. It stops at the first failure. */
export async function deployProject(
  api: ApiClient,
  functions: Packed[],
  sequences: Project["sequences"],
  onProgress: Progress,
  promote = true,
): Promise<Deployed[]> {
  const deployed: Deployed[] = [];
  const failureOf = (name: string) => (thrown: unknown) => {
    const { code, message, remedy } = FwError.from(thrown);
    throw new FwError(code, `${name}: ${message}`, { remedy });
  };
  for (const packed of functions) {
    const progress: Progress = (event) =>
      onProgress(event.type === "progress" ? { ...event, stage: `${packed.name}: ${event.stage}` } : event);
    deployed.push(
      await deployFunction(api, packed, { unlessSame: true, promote, onProgress: progress }).catch(
        failureOf(packed.name),
      ),
    );
  }
  // A sequence keeps no versions, so any change to it would be live at once.
  for (const { name, steps, cron } of promote ? sequences : []) {
    deployed.push(await deploySequence(api, name, steps, true).catch(failureOf(name)));
    await setSchedules(api, name, feedsOfCron(cron), onProgress).catch(failureOf(name));
  }
  return deployed;
}

/** The live functions that an earlier deploy of the same template made, and that it no longer has. */
export async function formerFunctions(api: ApiClient, functions: Packed[]): Promise<string[]> {
  const service = functions[0]?.service?.name;
  if (service === undefined) return [];
  const actions = await listActions(api);
  const own = actions.filter(({ annotations }) =>
    annotations.some(({ key, value }) => key === SERVICE_ANNOTATION && value === service),
  );
  return own.map(({ path }) => path).filter((name) => !functions.some((packed) => packed.name === name));
}

/** A function of a template's API is shown by its routes, at their origin. */
export function addressesOf({ url, origin }: Deployed, plan: FunctionPlan | undefined): string {
  const routes = plan?.service?.routes.filter(({ api }) => api) ?? [];
  const ofOrigin = routes.filter(({ api }) => api === routes[0]?.api).map(({ key }) => key);
  return ofOrigin.length > 0 ? `${origin} (${ofOrigin.join(", ")})` : url;
}

import { FwError, type Progress } from "@fireworks/core";
import type { ApiClient } from "../api-client.ts";
import { setSchedule } from "../triggers.ts";
import { deployFunction, deploySequence, type Packed } from "./deploy.ts";
import type { Project } from "./project-file.ts";

export interface Deployed {
  name: string;
  version: string;
  url: string;
  changed: boolean;
  warnings?: string[];
}

/** Deploys what differs from what is live, in the file's order. It stops at the first failure. */
export async function deployProject(
  api: ApiClient,
  functions: Packed[],
  sequences: Project["sequences"],
  onProgress: Progress,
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
      await deployFunction(api, packed, { unlessSame: true, onProgress: progress }).catch(failureOf(packed.name)),
    );
  }
  for (const { name, steps, cron } of sequences) {
    deployed.push(await deploySequence(api, name, steps, true).catch(failureOf(name)));
    await setSchedule(api, name, cron).catch(failureOf(name));
  }
  return deployed;
}

import type { FunctionVersion } from "@fireworks/core";
import { Rollout, type Store } from "@fireworks/store";

export interface WantedVersions {
  /** Those that are live, or have a share of their function's calls. */
  serving: FunctionVersion[];
  /** Of those that a rollback or a promotion is likely to go to, and whose snapshots are therefore kept. */
  standbyIds: Set<string>;
}

export async function readWantedVersions({ releases, entities }: Store): Promise<WantedVersions> {
  const live = await releases.listLive();
  const stored = (await entities.list()).filter(({ kind }) => kind === "rollout");
  const rollouts = stored.map(({ document }) => Rollout.parse(JSON.parse(document)));
  const sharing = await Promise.all(rollouts.map(({ share }) => share && releases.get(share.versionId)));
  const standby = [...live.map(({ replaces }) => replaces), ...rollouts.map(({ stagedId }) => stagedId)];
  return {
    serving: [...live, ...sharing].flatMap((release) => release?.version ?? []),
    standbyIds: new Set(standby.filter((id) => id !== undefined)),
  };
}

import { type Failure, LIMITS, MIB } from "@fireworks/core";
import type { Action } from "../catalog.ts";

/** OpenWhisk's summary of an action, with `url`, `public` and `report` beside it. */
export function actionSummary({ release, definition }: Action, origin: string) {
  const { namespace, name, version } = release.version;
  return {
    namespace,
    name,
    version,
    publish: definition.publish,
    exec: { kind: definition.kind, binary: definition.code.format === "zip" },
    annotations: definition.annotations,
    limits: { ...definition.limits, logs: LIMITS.logBytes / MIB, concurrency: 1 },
    updated: release.createdAt,
    url: `${origin}/fn/${encodeURIComponent(name)}`,
    public: definition.options.public,
    report: release.report,
  };
}

export function actionView(action: Action, origin: string, code?: Buffer) {
  const { main, code: reference, parameters, options } = action.definition;
  const summary = actionSummary(action, origin);
  const text = code?.toString(summary.exec.binary ? "base64" : "utf8");
  return { ...summary, exec: { ...summary.exec, main, fileName: reference.fileName, code: text }, parameters, options };
}
export type ActionView = ReturnType<typeof actionView>;

export interface VersionView {
  version: string;
  live: boolean;
  created: number;
  /** Each time it went live, newest first. */
  wentLive: number[];
}

/** One line of a deploy's streamed reply. The last is `done` or `failed`. */
export type DeployEvent =
  | { type: "progress"; stage: string; ms?: number | undefined }
  | { type: "done"; action: ActionView }
  | { type: "failed"; failure: Failure };

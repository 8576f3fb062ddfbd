import { type Failure, type Limits, MIB, type ProgressEvent } from "@fireworks/core";
import type { Target } from "../calls/targets.ts";
import { mergePairs, pathOf, shownName } from "../entities/schemas.ts";

/** OpenWhisk's summary of an action. Beside it are `path` (its name with any package), `url`, `public` and `report`. */
export function actionSummary(target: Target, origin: string, limits: Limits) {
  const { name, version, publish, annotations, updated } = target;
  const action = target.type === "function" ? target.action : undefined;
  return {
    ...shownName(target),
    version,
    publish,
    annotations,
    updated,
    exec: { kind: action?.definition.kind ?? target.type, binary: action?.definition.code.format === "zip" },
    limits: { timeout: 0, memory: 0, ...action?.definition.limits, logs: limits.logBytes / MIB, concurrency: 1 },
    path: name,
    url: `${origin}/fn/${encodeURIComponent(name)}`,
    public: action?.definition.options.public ?? false,
    report: action?.release.report,
  };
}

/** `options` may hold variables and addresses, so only the owner sees them. */
export function actionView(
  target: Target,
  origin: string,
  limits: Limits,
  { code, isOwner = true }: { code?: Buffer | undefined; isOwner?: boolean } = {},
) {
  const definition = target.type === "function" ? target.action.definition : undefined;
  const summary = actionSummary(target, origin, limits);
  const exec = {
    ...summary.exec,
    main: definition?.main,
    fileName: definition?.code.fileName,
    folder: definition?.code.folder,
    code: code?.toString(summary.exec.binary ? "base64" : "utf8"),
    components: target.type === "sequence" ? target.components.map((component) => `/${pathOf(component)}`) : undefined,
  };
  return {
    ...summary,
    exec,
    parameters: mergePairs(target.inherited, target.parameters),
    options: isOwner ? definition?.options : undefined,
  };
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
export type DeployEvent = ProgressEvent | { type: "done"; action: ActionView } | { type: "failed"; failure: Failure };

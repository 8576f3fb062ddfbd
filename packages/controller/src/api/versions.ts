/** These routes are not under /actions/NAME/, where the next segment names an action in a package. */
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { withoutVersion } from "../calls/targets.ts";
import type { Catalog } from "../catalog.ts";
import { type FullName, pathOf } from "../entities/schemas.ts";
import { SettingsChange, settingsOf, updateFor } from "../function-settings.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { replyWhenLive } from "./deploy-reply.ts";
import { readPut } from "./entity-routes.ts";
import { nameOf, PromoteQuery, queryOf, whole } from "./request-fields.ts";

const RollbackQuery = z.object({ to: z.string().optional() });
const ShareQuery = z.object({ version: z.string(), weight: whole.max(100).default(100) });
const NAMED = { forOneFunction: "if named" } as const;

export interface VersionView {
  version: string;
  live: boolean;
  /** The percentage of the function's calls that it takes. */
  weight: number;
  created: number;
  /** The id of the key that deployed it. */
  deployedBy: string | undefined;
  /** Each time it went live, newest first. */
  wentLive: number[];
}

export interface SettingsView {
  version: string;
  settings: Record<string, string>;
}

export function addVersionRoutes(api: FastifyInstance, services: Services): void {
  const { store, catalog, deployer, clonesOf, limits } = services;

  const list = described("read", "List a function's versions", NAMED);
  api.get("/versions/:name", list, async (request): Promise<VersionView[]> => {
    const { namespace, name, id: liveId } = catalog.get(nameOf(request)).release.version;
    const share = catalog.shareOf({ namespace, name });
    const weights = new Map([[liveId, 100 - (share?.percent ?? 0)]]);
    if (share) weights.set(share.action.release.version.id, share.percent);
    const history = await store.releases.history(namespace, name);
    return (await store.releases.list(namespace, name)).map(({ version: { id, version }, createdAt, deployedBy }) => ({
      version,
      live: id === liveId,
      weight: weights.get(id) ?? 0,
      created: createdAt,
      deployedBy,
      wentLive: history.filter(({ versionId }) => versionId === id).map(({ at }) => at),
    }));
  });

  api.get("/clones/:name", described("read", "Count a function's clones on each invoker", NAMED), (request) =>
    clonesOf(catalog.get(nameOf(request)).release.version.id),
  );

  const rollBack = described("deploy", "Make an earlier version live", { ...NAMED, query: RollbackQuery });
  api.post("/versions/:name/rollback", rollBack, async (request, reply) => {
    const { to } = queryOf(request, RollbackQuery);
    return replyWhenLive(reply, services, (onProgress) => deployer.rollBack(nameOf(request), to, onProgress));
  });

  const promote = described("deploy", "Give a version some of the calls, or all", { ...NAMED, query: ShareQuery });
  api.post("/versions/:name/promote", promote, async (request, reply) => {
    const { version, weight } = queryOf(request, ShareQuery);
    return replyWhenLive(reply, services, (onProgress) =>
      deployer.promote(nameOf(request), version, weight, onProgress),
    );
  });

  const read = described("read", "List a function's settings, by the names of their flags", NAMED);
  api.get("/settings/:name", read, async (request): Promise<SettingsView> => {
    const { version, ...name } = withoutVersion(catalog, nameOf(request));
    const { definition, release } = version ? await catalog.getVersion(name, version) : catalog.get(name);
    const settings = settingsOf(definition);
    const schedules = schedulesOf(catalog, name);
    if (schedules.length > 0) settings.set("cron", schedules.join("; "));
    return { version: release.version.version, settings: Object.fromEntries(settings) };
  });

  const change = described("deploy", "Make a version that differs from the live one only in these settings", {
    ...NAMED,
    query: PromoteQuery,
    body: SettingsChange,
  });
  api.post("/settings/:name", change, async (request, reply) => {
    const choices = { ...queryOf(request, PromoteQuery), by: request.access };
    const { body } = await readPut(request, limits, SettingsChange, "The settings");
    return replyWhenLive(reply, services, (onProgress) =>
      deployer.reconfigure(nameOf(request), (live) => updateFor(live, body), choices, onProgress),
    );
  });
}

function schedulesOf({ entities }: Catalog, name: FullName): string[] {
  const rules = entities.list("rule", name.namespace).filter(({ action }) => pathOf(action) === pathOf(name));
  return rules
    .map(({ trigger }) => entities.find("feed", trigger)?.config.cron)
    .filter((cron) => typeof cron === "string");
}

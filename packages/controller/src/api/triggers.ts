import { FwError, isObjectText, lineageOf } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { resolveTarget } from "../calls/targets.ts";
import { fireTrigger, rulesOf } from "../calls/triggers.ts";
import {
  CommonBody,
  type Entities,
  type FullName,
  parseFullName,
  pathOf,
  shownName,
  updateCommon,
} from "../entities/schemas.ts";
import { readJsonBody } from "../http/body.ts";
import type { Services } from "../services.ts";
import { listReply, readPut, withoutParameters } from "./entity-routes.ts";
import { nameOf } from "./request-fields.ts";

export const RuleBody = CommonBody.extend({ trigger: z.string().optional(), action: z.string().optional() });
export const RuleState = z.object({ status: z.enum(["active", "inactive"]) });

function reference(name: FullName): { path: string; name: string } {
  const shown = shownName(name);
  return { path: shown.namespace, name: shown.name };
}

const ruleView = (rule: Entities["rule"]) => ({
  ...withoutParameters(rule),
  trigger: reference(rule.trigger),
  action: reference(rule.action),
});

export function addTriggerRoutes(api: FastifyInstance, services: Services): void {
  const { catalog, changes, builtIns, limits } = services;

  api.get("/triggers", (request) =>
    listReply(request, "triggers", catalog.entities.list("trigger", request.caller), withoutParameters),
  );

  api.get("/triggers/:name", (request) => {
    const trigger = catalog.entities.get("trigger", nameOf(request));
    const rules = rulesOf(catalog, trigger).map((rule) => [
      pathOf(rule),
      { action: reference(rule.action), status: rule.status },
    ]);
    return { ...trigger, limits: {}, rules: Object.fromEntries(rules) };
  });

  api.put("/triggers/:name", async (request) => {
    const name = nameOf(request);
    const { body, overwrite } = await readPut(request, limits, CommonBody, "The trigger");
    return changes.inTurn(name, async () => {
      changes.checkName("trigger", name, overwrite);
      return {
        ...(await changes.put("trigger", updateCommon(name, body, catalog.entities.find("trigger", name)))),
        limits: {},
      };
    });
  });

  api.delete("/triggers/:name", (request) => {
    const name = nameOf(request);
    return changes.inTurn(name, async () => {
      const trigger = catalog.entities.get("trigger", name);
      await builtIns.removeFeed(name);
      await changes.remove("trigger", name);
      return trigger;
    });
  });

  api.post("/triggers/:name", async (request, reply) => {
    const payload = (await readJsonBody(request, limits)) || "{}";
    if (!isObjectText(payload)) throw new FwError("BAD_REQUEST", "The payload must be a JSON object.");
    const { authorization: _, ...headers } = request.headers;
    const lineage = lineageOf(headers);
    const activationId = await fireTrigger(
      services,
      nameOf(request),
      payload,
      lineage,
      JSON.stringify({ __ow_headers: headers }),
    );
    return activationId
      ? reply.code(202).header("x-openwhisk-activation-id", activationId).send({ activationId })
      : reply.code(204).send();
  });
}

export function addRuleRoutes(api: FastifyInstance, { catalog, changes, limits }: Services): void {
  api.get("/rules", (request) => listReply(request, "rules", catalog.entities.list("rule", request.caller), ruleView));
  api.get("/rules/:name", (request) => ruleView(catalog.entities.get("rule", nameOf(request))));

  api.put("/rules/:name", async (request) => {
    const [name, { caller }] = [nameOf(request), request];
    const { body, overwrite } = await readPut(request, limits, RuleBody, "The rule");
    return changes.inTurn(name, async () => {
      changes.checkName("rule", name, overwrite);
      const old = catalog.entities.find("rule", name);
      const trigger = body.trigger ? parseFullName(body.trigger, caller) : old?.trigger;
      const action = body.action ? parseFullName(body.action, caller) : old?.action;
      if (!trigger || !action) throw new FwError("BAD_REQUEST", "A new rule needs a trigger and an action.");
      if (trigger.namespace !== caller)
        throw new FwError("FORBIDDEN", `/${pathOf(trigger)} is not in the key's namespace.`);
      catalog.entities.get("trigger", trigger);
      resolveTarget(catalog, caller, action);
      return ruleView(
        await changes.put("rule", {
          ...updateCommon(name, body, old),
          trigger,
          action,
          status: old?.status ?? "active",
        }),
      );
    });
  });

  api.post("/rules/:name", async (request) => {
    const name = nameOf(request);
    const { body } = await readPut(request, limits, RuleState, "The rule's state");
    return changes.inTurn(name, async () =>
      ruleView(await changes.put("rule", { ...catalog.entities.get("rule", name), ...body })),
    );
  });

  api.delete("/rules/:name", (request) => {
    const name = nameOf(request);
    return changes.inTurn(name, async () => {
      const rule = catalog.entities.get("rule", name);
      await changes.remove("rule", name);
      return ruleView({ ...rule, status: "inactive" });
    });
  });
}

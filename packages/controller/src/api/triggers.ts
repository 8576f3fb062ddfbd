import { FwError, isObjectText, lineageOf } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requireTrusted } from "../access.ts";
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
import { ANY_JSON, described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { listReply, PutQuery, readPut, withoutParameters } from "./entity-routes.ts";
import { ListQuery, nameOf } from "./request-fields.ts";

const RuleBody = CommonBody.extend({ trigger: z.string().optional(), action: z.string().optional() });
const RuleState = z.object({ status: z.enum(["active", "inactive"]) });

function reference(name: FullName): { path: string; name: string } {
  const shown = shownName(name);
  return { path: shown.namespace, name: shown.name };
}

const ruleView = (rule: Entities["rule"]): object => ({
  ...withoutParameters(rule),
  trigger: reference(rule.trigger),
  action: reference(rule.action),
});

export function addTriggerRoutes(api: FastifyInstance, services: Services): void {
  const { catalog, changes, builtIns, limits } = services;

  api.get("/triggers", described("read", "List triggers", { query: ListQuery }), (request, reply) =>
    listReply(reply, "triggers", catalog.entities.list("trigger", request.caller), withoutParameters),
  );

  api.get("/triggers/:name", described("read", "Describe a trigger"), (request) => {
    const trigger = catalog.entities.get("trigger", nameOf(request));
    const rules = rulesOf(catalog, trigger).map((rule) => [
      pathOf(rule),
      { action: reference(rule.action), status: rule.status },
    ]);
    return { ...trigger, limits: {}, rules: Object.fromEntries(rules) };
  });

  const put = described("deploy", "Create or change a trigger", { query: PutQuery, body: CommonBody });
  api.put("/triggers/:name", put, async (request) => {
    const name = nameOf(request);
    const { body, overwrite } = await readPut(request, limits, CommonBody, "The trigger");
    return changes.inTurn(name, async () => {
      changes.checkName("trigger", name, overwrite);
      const trigger = updateCommon(name, body, catalog.entities.find("trigger", name));
      await changes.put("trigger", trigger);
      return { ...trigger, limits: {} };
    });
  });

  api.delete("/triggers/:name", described("deploy", "Delete a trigger"), (request) => {
    const name = nameOf(request);
    return changes.inTurn(name, async () => {
      const trigger = catalog.entities.get("trigger", name);
      await builtIns.removeFeed(name);
      await changes.remove("trigger", name);
      return trigger;
    });
  });

  api.post("/triggers/:name", described("invoke", "Fire a trigger", { body: ANY_JSON }), async (request, reply) => {
    const payload = (await readJsonBody(request, limits)) || "{}";
    if (!isObjectText(payload)) throw new FwError("BAD_REQUEST", "The payload must be a JSON object.");
    const { authorization: _, ...headers } = request.headers;
    const extra = JSON.stringify({ __ow_headers: headers });
    const activationId = await fireTrigger(services, nameOf(request), { payload, extra, ...lineageOf(headers) });
    if (!activationId) return reply.code(204).send();
    return reply.code(202).header("x-openwhisk-activation-id", activationId).send({ activationId });
  });
}

export function addRuleRoutes(api: FastifyInstance, { catalog, changes, limits }: Services): void {
  api.get("/rules", described("read", "List rules", { query: ListQuery }), (request, reply) =>
    listReply(reply, "rules", catalog.entities.list("rule", request.caller), ruleView),
  );
  api.get("/rules/:name", described("read", "Describe a rule"), (request) =>
    ruleView(catalog.entities.get("rule", nameOf(request))),
  );

  const put = described("deploy", "Create or change a rule", { query: PutQuery, body: RuleBody });
  api.put("/rules/:name", put, async (request) => {
    const name = nameOf(request);
    const { caller } = request;
    const { body, overwrite } = await readPut(request, limits, RuleBody, "The rule");
    return changes.inTurn(name, async () => {
      changes.checkName("rule", name, overwrite);
      const old = catalog.entities.find("rule", name);
      const trigger = body.trigger ? parseFullName(body.trigger, caller) : old?.trigger;
      const action = body.action ? parseFullName(body.action, caller) : old?.action;
      if (!trigger || !action) throw new FwError("BAD_REQUEST", "A new rule needs a trigger and an action.");
      if (trigger.namespace !== caller) {
        throw new FwError("FORBIDDEN", `/${pathOf(trigger)} is not in the key's namespace.`);
      }
      requireTrusted(request.access, action);
      // Each of these throws if what the rule names does not exist.
      catalog.entities.get("trigger", trigger);
      resolveTarget(catalog, caller, action);
      const rule = { ...updateCommon(name, body, old), trigger, action, status: old?.status ?? "active" };
      return ruleView(await changes.put("rule", rule));
    });
  });

  api.post("/rules/:name", described("deploy", "Turn a rule on or off", { body: RuleState }), async (request) => {
    const name = nameOf(request);
    const { body } = await readPut(request, limits, RuleState, "The rule's state");
    return changes.inTurn(name, async () =>
      ruleView(await changes.put("rule", { ...catalog.entities.get("rule", name), ...body })),
    );
  });

  api.delete("/rules/:name", described("deploy", "Delete a rule"), (request) => {
    const name = nameOf(request);
    return changes.inTurn(name, async () => {
      const rule = catalog.entities.get("rule", name);
      await changes.remove("rule", name);
      return ruleView({ ...rule, status: "inactive" });
    });
  });
}

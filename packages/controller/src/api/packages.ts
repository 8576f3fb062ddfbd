import { FwError } from "@fireworks/core";
import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { requireTrusted, SYSTEM_NAMESPACE } from "../access.ts";
import { actionsIn, packageFor, resolveTarget, systemPackages } from "../calls/targets.ts";
import {
  CommonBody,
  type Entities,
  type FullName,
  mergePairs,
  shownName,
  updateCommon,
  valueIn,
} from "../entities/schemas.ts";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { listReply, PutQuery, readPut, withoutParameters } from "./entity-routes.ts";
import { ForceQuery, ListQuery, nameOf, queryOf } from "./request-fields.ts";

const PackageBody = CommonBody.extend({
  binding: z.object({ namespace: z.string(), name: z.string() }).partial().optional(),
});

export function addPackageRoutes(api: FastifyInstance, { catalog, changes, deployer, limits }: Services): void {
  const view = (found: Entities["package"]): object => ({ ...found, binding: found.binding ?? {} });

  function checkedBinding(caller: string, { namespace = "_", name = "" }: Partial<FullName>): FullName {
    const binding = { namespace: namespace === "_" ? caller : namespace, name };
    const isMissing = binding.namespace === caller && !catalog.entities.find("package", binding);
    if (isMissing || packageFor(catalog, caller, binding).binding) {
      const fault = isMissing ? "missing" : "a binding";
      throw new FwError("BAD_REQUEST", `A binding must name a package that exists, and "${name}" is ${fault}.`);
    }
    return binding;
  }

  api.get("/packages", described("read", "List packages", { query: ListQuery, isShared: true }), (request, reply) => {
    const { caller, namespace } = request;
    const all: Entities["package"][] =
      namespace === SYSTEM_NAMESPACE ? systemPackages() : catalog.entities.list("package", namespace);
    const visible = all.filter(({ publish, binding }) => namespace === caller || (publish && !binding));
    return listReply(reply, "packages", visible, (found) => ({
      ...withoutParameters(found),
      binding: found.binding ?? false,
    }));
  });

  api.get("/packages/:name", described("read", "Describe a package", { isShared: true }), (request) => {
    const found = packageFor(catalog, request.caller, nameOf(request));
    const source = found.binding ? packageFor(catalog, request.caller, found.binding) : found;
    const members = actionsIn(catalog, source).map((name) => {
      const { version, annotations } = resolveTarget(catalog, request.caller, name);
      return { name: shownName(name).name, version, annotations };
    });
    const feeds = members.filter(({ annotations }) => valueIn(annotations, "feed"));
    const actions = members.filter((member) => !feeds.includes(member));
    return { ...view(found), parameters: mergePairs(source.parameters, found.parameters), actions, feeds };
  });

  const put = described("deploy", "Create or change a package", { query: PutQuery, body: PackageBody });
  api.put("/packages/:name", put, async (request) => {
    const name = nameOf(request);
    const { body, overwrite } = await readPut(request, limits, PackageBody, "The package");
    if (name.name === "default") throw new FwError("BAD_REQUEST", 'The package name "default" is reserved.');
    return changes.inTurn(name, async () => {
      changes.checkName("package", name, overwrite);
      const old = catalog.entities.find("package", name);
      const binding = body.binding?.name ? checkedBinding(request.caller, body.binding) : old?.binding;
      if (binding) requireTrusted(request.access, binding);
      if (old && binding && !old.binding) {
        throw new FwError("CONFLICT", `The package "${name.name}" cannot become a binding.`);
      }
      return view(await changes.put("package", { ...updateCommon(name, body, old), binding }));
    });
  });

  api.delete("/packages/:name", described("deploy", "Delete a package", { query: ForceQuery }), (request) => {
    const name = nameOf(request);
    const { force } = queryOf(request, ForceQuery);
    return changes.inTurn(name, async () => {
      const found = catalog.entities.get("package", name);
      const members = actionsIn(catalog, name);
      if (members.length > 0 && !force) {
        throw new FwError("CONFLICT", `The package "${name.name}" has ${members.length} actions.`, {
          remedy: "Delete them first, or add force=true.",
        });
      }
      for (const member of members) await deployer.remove(member);
      await changes.remove("package", name);
      return view(found);
    });
  });
}

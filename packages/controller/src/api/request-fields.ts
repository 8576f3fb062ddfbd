import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { FullName } from "../entities/schemas.ts";
import { validate } from "../validation.ts";

const PAGE = { usual: 30, largest: 200 };

export const flag = z.stringbool().default(false);
export const whole = z.coerce.number().int().min(0);

export const PromoteQuery = z.object({ promote: z.stringbool().default(true) });
export const ForceQuery = z.object({ force: flag });

/** As in OpenWhisk, a limit of 0 asks for the largest page. */
export const ListQuery = z.object({
  limit: whole
    .max(PAGE.largest)
    .default(PAGE.usual)
    .transform((limit) => limit || PAGE.largest),
  skip: whole.default(0),
  count: flag,
});

export function queryOf<Schema extends z.ZodType>(request: FastifyRequest, schema: Schema): z.output<Schema> {
  return validate(schema, request.query, "The query");
}

export const ACTION_PATHS = ["/actions/:name", "/actions/:parent/:name"];

/** The entity that the path's `:name` stands for. */
export function nameOf(request: FastifyRequest): FullName {
  const { parent, name } = request.params as { parent?: string; name: string };
  return { namespace: request.namespace, name: parent === undefined ? name : `${parent}/${name}` };
}

import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { ActionName } from "../catalog.ts";
import { validate } from "../validation.ts";

const PAGE = { usual: 30, largest: 200 };

export const flag = z.stringbool().default(false);
export const whole = z.coerce.number().int().min(0);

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

/** The entity that the path's `:name` stands for. */
export function nameOf(request: FastifyRequest): ActionName {
  return { namespace: request.caller, name: (request.params as { name: string }).name };
}

import { type Limits, parseJsonObject } from "@fireworks/core";
import type { FastifyRequest } from "fastify";
import { z } from "zod";
import type { Common } from "../entities/schemas.ts";
import { readBody } from "../http/body.ts";
import { validate } from "../validation.ts";
import { flag, ListQuery, queryOf } from "./request-fields.ts";

export const PutQuery = z.object({ overwrite: flag });

export async function readPut<Schema extends z.ZodType>(
  request: FastifyRequest,
  limits: Limits,
  schema: Schema,
  what: string,
  limitBytes: number = limits.payloadBytes,
): Promise<{ overwrite: boolean; body: z.output<Schema> }> {
  const { overwrite } = queryOf(request, PutQuery);
  const bytes = await readBody(request, limitBytes, request.caller);
  const body = validate(schema, parseJsonObject(bytes, limits.jsonDepth), what);
  return { overwrite, body };
}

/** One page, latest change first, or the count. */
export function listReply<Item extends Pick<Common, "updated">>(
  request: FastifyRequest,
  collection: string,
  all: Item[],
  summarize: (item: Item) => object,
) {
  const { limit, skip, count } = queryOf(request, ListQuery);
  if (count) return { [collection]: all.length };
  return all
    .toReversed()
    .sort((one, other) => other.updated - one.updated)
    .slice(skip, skip + limit)
    .map(summarize);
}

export const withoutParameters = <Item extends Common>({ parameters: _, ...summary }: Item): Omit<Item, "parameters"> =>
  summary;

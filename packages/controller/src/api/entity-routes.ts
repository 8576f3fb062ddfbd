import { Readable } from "node:stream";
import { decodeText, giveWayNowAndThen, type Limits, stringifyOutline } from "@fireworks/core";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { parseDefinition } from "../entities/outlines.ts";
import type { Common } from "../entities/schemas.ts";
import { readBody } from "../http/body.ts";
import { JSON_TYPE } from "../http/replies.ts";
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
  const body = validate(schema, await parseDefinition(decodeText(bytes), limits.jsonDepth), what);
  return { overwrite, body };
}

/** One page, latest change first, or the count. */
export function listReply<Item extends Pick<Common, "updated">>(
  reply: FastifyReply,
  collection: string,
  all: Item[],
  summarize: (item: Item) => object,
): FastifyReply {
  const { limit, skip, count } = queryOf(reply.request, ListQuery);
  if (count) return reply.send({ [collection]: all.length });
  const page = all
    .toReversed()
    .sort((one, other) => other.updated - one.updated)
    .slice(skip, skip + limit);
  return reply.type(JSON_TYPE).send(Readable.from(arrayText(page.map(summarize)), { objectMode: false }));
}

/** One item at a time, since each may have megabytes of annotations. */
async function* arrayText(items: object[]): AsyncGenerator<string> {
  yield "[";
  for (const [index, item] of items.entries()) {
    const text = stringifyOutline(item);
    await giveWayNowAndThen(index, text);
    yield index === 0 ? text : `,${text}`;
  }
  yield "]";
}

export const withoutParameters = <Item extends Common>({ parameters: _, ...summary }: Item): Omit<Item, "parameters"> =>
  summary;

import { setTimeout as sleep } from "node:timers/promises";
import { checkJson, FwError, type JsonPath, JsonText, LIMITS, MIB, parseOutline } from "@fireworks/core";
import type { RequestOptions } from "nano";
import { z } from "zod";
import { numeric } from "../entities/schemas.ts";
import { validate } from "../validation.ts";
import { checkedAddress, type Reach } from "./reach.ts";
import type { FeedSource } from "./source.ts";

const POLL_MS = 30_000;
const REQUEST_MS = 15_000;
const CHANGES_AT_ONCE = 100;
/** A change may hold its document, and CouchDB takes those of up to 8 MB by default. */
const LARGEST_CHANGE_BYTES = 9 * MIB;

const Connection = z.object({
  url: z.url({ protocol: /^https?$/ }).optional(),
  host: z.string().optional(),
  protocol: z.enum(["http", "https"]).default("https"),
  port: numeric(z.coerce.number().int()).optional(),
  username: z.string().optional(),
  password: z.string().default(""),
  dbname: z.string().min(1),
});

const Watch = z.object({
  dbname: z.string(),
  filter: z.string().optional(),
  query_params: z.record(z.string(), z.unknown()).default({}),
  since: z.coerce.string().default("now"),
  maxTriggers: numeric(z.coerce.number().int()).default(-1),
});

const DocumentId = z.object({ docid: z.string().optional(), id: z.string().optional() });

const Sequence = z.string().or(z.number());
const Changes = z.object({
  last_seq: Sequence,
  results: z.array(z.looseObject({ seq: Sequence, id: z.string(), changes: z.array(z.object({ rev: z.string() })) })),
});

/** Makes one request to a user's database, through the namespace's own network rules. Returns the reply's text. */
async function ask(parameters: unknown, reach: Reach, options: RequestOptions, signal: AbortSignal): Promise<string> {
  const { url, host, protocol, port, dbname, ...user } = validate(Connection, parameters, "The database's connection");
  const server = URL.parse(url ?? `${protocol}://${host ?? ""}${port ? `:${port}` : ""}`);
  if (!server) throw new FwError("BAD_REQUEST", "Give the database's `url`, or its `host`.");
  const address = await checkedAddress(server, reach);
  const credentials = user.username
    ? `${user.username}:${user.password}`
    : server.username && decodeURIComponent(`${server.username}:${server.password}`);

  const [{ default: nano }, { Agent }] = await Promise.all([import("nano"), import("undici")]);
  const agent = new Agent({
    maxResponseSize: Math.max(reach.limits.resultBytes, LARGEST_CHANGE_BYTES),
    // It connects to the address that was checked, since a second look-up of the name could give another.
    connect: {
      lookup: (_name, { all }, done) => (all ? done(null, [{ address, family: 4 }]) : done(null, address, 4)),
    },
  });
  // A compressed reply could unpack to any size, so none is accepted.
  const headers = {
    "Accept-Encoding": "identity",
    ...(credentials && { Authorization: `Basic ${Buffer.from(credentials).toString("base64")}` }),
  };
  try {
    const couch = nano({ url: server.origin + server.pathname, headers, agentOptions: agent });
    return String(await couch.request({ db: dbname, ...options, dontParse: true, signal } as RequestOptions));
  } catch (cause) {
    throw new FwError(
      "BAD_REQUEST",
      `The database ${dbname} at ${server.origin} answered: ${(cause as Error).message}`,
    );
  } finally {
    await agent.destroy();
  }
}

export async function readDocument(parameters: unknown, reach: Reach): Promise<unknown> {
  const { docid, id = docid } = validate(DocumentId, parameters, "The input");
  if (!id) throw new FwError("BAD_REQUEST", "Give the document's `docid` or `id`.");
  const path = encodeURIComponent(docid ?? id).replace(/^_design%2F/, "_design/");
  const text = await ask(parameters, reach, { path }, AbortSignal.timeout(REQUEST_MS));
  await checkJson(text, "The document", reach.limits.jsonDepth);
  return new JsonText(text);
}

async function changesSince(
  config: unknown,
  reach: Reach,
  since: string | number,
  more: object,
  signal: AbortSignal,
): Promise<z.infer<typeof Changes>> {
  const { filter, query_params } = validate(Watch, config, "The feed");
  const qs = { ...query_params, filter, since, ...more };
  const text = await ask(config, reach, { path: "_changes", qs }, signal);
  const isDocument = (path: JsonPath): boolean => path[2] === "doc";
  const rules = { what: "The reply", maxDepth: reach.limits.jsonDepth, maxValues: LIMITS.definitionFields };
  return validate(Changes, await parseOutline(text, { ...rules, staysText: isDocument }), "The reply");
}

/** Its cursor is JSON: the sequence that the database has been read up to, and how many events have been fired. */
export const couchChanges: FeedSource = {
  // Another server does not know this one's sequence, and starts from its own first change. So none is skipped.
  continues: ({ config }, old) => config.dbname === old.config.dbname && config.since === old.config.since,

  async start({ config }, reach) {
    const { since } = validate(Watch, config, "The feed");
    const { last_seq } = await changesSince(
      config,
      reach,
      "now",
      { feed: "normal", limit: 1 },
      AbortSignal.timeout(REQUEST_MS),
    );
    return JSON.stringify([since === "now" ? last_seq : since, 0]);
  },

  async *events({ config }, cursor, { reach, signal }) {
    const { dbname, maxTriggers } = validate(Watch, config, "The feed");
    const isUnlimited = maxTriggers < 0;
    // Large documents may make a reply too long. Reading then fails and starts again here, so it still gets ahead.
    let limit = 1;
    let [since, fired] = JSON.parse(cursor) as [string | number, number];
    while (isUnlimited || fired < maxTriggers) {
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(POLL_MS + REQUEST_MS)]);
      const longPoll = { feed: "longpoll", timeout: POLL_MS, limit };
      const { results, last_seq } = await changesSince(config, reach(), since, longPoll, deadline);
      for (const change of isUnlimited ? results : results.slice(0, maxTriggers - fired)) {
        fired++;
        yield {
          key: JSON.stringify([change.id, change.changes]),
          payload: { ...change, dbname },
          cursor: JSON.stringify([change.seq, fired]),
        };
      }
      // A server that answers at once with nothing must not be asked in a tight loop.
      if (results.length === 0) await sleep(1000, undefined, { signal });
      since = last_seq;
      limit = Math.min(2 * limit, CHANGES_AT_ONCE);
    }
  },
};

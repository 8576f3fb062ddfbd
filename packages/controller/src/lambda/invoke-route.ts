/** Lambda's Invoke API, for AWS's own SDKs and command line. */
import { checkedJson, isObjectText, lineageOf } from "@fireworks/core";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { type Access, requireCall } from "../access.ts";
import { fromJson } from "../calls/call-starter.ts";
import { atVersion, refuseFinalParameters, resolveTarget, type Target } from "../calls/targets.ts";
import { readBody } from "../http/body.ts";
import { ANY_JSON, described } from "../http/route-description.ts";
import type { Services } from "../services.ts";
import { sendRecord } from "./invoke-reply.ts";
import { LambdaError, sendLambdaError } from "./lambda-error.ts";
import { type Claim, readSignature } from "./signature.ts";

/** A name, a partial ARN or a whole one, with or without a qualifier. */
const FUNCTION_NAME = /^(?:(?:arn:[\w-]+:lambda:[\w-]*:)?\d{12}:function:)?(?<name>[^:]+)(?::(?<qualifier>[^:]+))?$/;
const LIVE = "$LATEST";
const LONGEST_CLIENT_CONTEXT = 3583;

const Query = z.object({ Qualifier: z.string().optional() });
const Choices = z.object({
  "x-amz-invocation-type": z.enum(["RequestResponse", "Event", "DryRun"]).default("RequestResponse"),
  "x-amz-log-type": z.enum(["None", "Tail"]).default("None"),
  "x-amz-client-context": z.string().max(LONGEST_CLIENT_CONTEXT).optional(),
});

export function addLambdaInvoke(server: FastifyInstance, { keyring, catalog, callStarter, limits }: Services): void {
  function claimOf({ raw, headers }: FastifyRequest): Claim {
    const access = keyring.identify(headers.authorization);
    return access ? { access, verify() {} } : readSignature(raw, keyring);
  }

  async function targetOf(request: FastifyRequest, access: Access): Promise<Target> {
    const { namespace } = access;
    const given = (request.params as { name: string }).name;
    const { name = given, qualifier: inName } = FUNCTION_NAME.exec(given)?.groups ?? {};
    const { Qualifier: inQuery } = parsed(Query, request.query);
    if (inName && inQuery && inName !== inQuery) {
      throw new LambdaError(400, "InvalidParameterValueException", "The name and the query have different qualifiers.");
    }
    const live = resolveTarget(catalog, namespace, { namespace, name });
    requireCall(access, name, live);
    const qualifier = inName ?? inQuery ?? LIVE;
    // Lambda numbers versions from 1, and deploys here count from 0.0.1.
    const version = /^\d+$/.test(qualifier) ? `0.0.${qualifier}` : qualifier;
    return atVersion(catalog, namespace, live, qualifier === LIVE ? undefined : version);
  }

  async function invoke(request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
    reply.header("x-amzn-requestid", request.id);
    const { access, verify } = claimOf(request);
    const caller = access.namespace;
    const body = await readBody(request, limits.payloadBytes, caller);
    verify(body);
    const choices = parsed(Choices, request.headers);
    const type = choices["x-amz-invocation-type"];
    const target = await targetOf(request, access);
    const json = await checkedJson(body, limits.jsonDepth);
    await refuseFinalParameters(target, json);
    const clientContext = await clientContextOf(choices["x-amz-client-context"], limits.jsonDepth);
    if (type === "DryRun") return reply.code(204).send();

    const context = { caller, ...lineageOf(request.headers), isAsync: type === "Event", clientContext };
    const activation = callStarter.start(target, fromJson(json, request.ip), context);
    await activation.accepted;
    reply.headers({ "x-amzn-requestid": activation.id, "x-fw-activation-id": activation.id });
    if (type === "Event") return reply.code(202).send();
    return sendRecord(reply, await activation.record, choices["x-amz-log-type"] === "Tail");
  }

  server.route({
    method: "POST",
    url: "/2015-03-31/functions/:name/invocations",
    handler: invoke,
    errorHandler: (error, _request, reply) => sendLambdaError(reply, error),
    ...described("invoke", "Invoke a function as on AWS Lambda, signed with SigV4", {
      forOneFunction: "if named",
      query: Query,
      body: ANY_JSON,
    }),
  });
}

function parsed<Schema extends z.ZodType>(schema: Schema, given: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (error) throw new LambdaError(400, "ValidationException", z.prettifyError(error));
  return data;
}

async function clientContextOf(header: string | undefined, maxDepth: number): Promise<string | undefined> {
  if (header === undefined) return undefined;
  const json = await checkedJson(Buffer.from(header, "base64"), maxDepth);
  if (isObjectText(json)) return json;
  throw new LambdaError(400, "InvalidRequestContentException", "The client context must be a JSON object in base64.");
}

import { type ActivationRecord, CLIENT_LEFT, FwError, MIB } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { limitReceiving } from "../http/server.ts";
import type { Services } from "../services.ts";
import type { Admitted } from "./admission.ts";
import { responseHeaders } from "./cors.ts";
import { sendFailure } from "./failures.ts";
import { requestHead } from "./forwarded-headers.ts";
import { WebVisitor } from "./web-visitor.ts";

/** Sends the call over the bus, and leaves the client at the switchboard for the invoker that gets it. */
export async function serveWebApp(
  { keyring, callStarter, switchboard, limits }: Services,
  reply: FastifyReply,
  { place, target, match, isOwner, context }: Admitted,
): Promise<FastifyReply> {
  const { request } = reply;
  if (Number(request.headers["content-length"]) > limits.webBytes) {
    throw new FwError("TOO_LARGE", `The body is larger than ${limits.webBytes / MIB} MB.`);
  }
  const visitor = new WebVisitor(
    reply,
    requestHead(request, place, keyring),
    responseHeaders(request, match?.route.cors),
  );
  const activation = callStarter.start(target, () => "", { ...context, streamKey: switchboard.key });
  visitor.activationId = activation.id;
  using _offer = switchboard.offer(activation.id, visitor);
  visitor.released.then(() => callStarter.noteAnswered(activation));

  let record: ActivationRecord | undefined;
  try {
    record = await activation.record;
  } catch (error) {
    if (!visitor.hasBegun) throw error;
  } finally {
    limitTheRest(reply, limits.webIdleMs);
    if (!record) visitor.finish(false);
  }
  // From another host, the record of a whole response may come before the last of that response does.
  const wasAnswered = record?.status === "success" && record.http?.status !== CLIENT_LEFT;
  if (wasAnswered) await visitor.released;
  else visitor.finish(false);

  if (!record || visitor.hasBegun) return reply;
  if (record.status !== "success") return sendFailure(reply, record, isOwner);
  if (reply.raw.destroyed) return reply.hijack();
  throw new FwError("SERVICE_UNREACHABLE", "The connection between the controller and the invoker broke.");
}

/** The invoker no longer watches over a client that has yet to read the end of its response, or to send its body. */
function limitTheRest({ raw, request }: FastifyReply, idleMs: number): void {
  const { socket } = raw;
  if (socket && !socket.destroyed && !raw.writableFinished) {
    const cutOff = (): void => void socket.destroy();
    socket.setTimeout(idleMs, cutOff);
    raw.once("close", () => socket.off("timeout", cutOff));
  }
  limitReceiving(request);
}

import { open } from "node:fs/promises";
import { FwError } from "@fireworks/core";
import { isSignedBy } from "@fireworks/pipelines/server";
import type { FastifyInstance, FastifyRequest } from "fastify";
import type { Services } from "../services.ts";

const ROUTE = "/objects/:namespace/:run/:name";

/** Pipelines' objects, for whoever has a URL that the namespace's key has signed. */
export function addObjectRoutes(server: FastifyInstance, { keyring, objects }: Services): void {
  function signed({ params, query, method }: FastifyRequest): [namespace: string, key: string] {
    const { namespace = "", run, name } = params as Record<string, string>;
    const key = `${run}/${name}`;
    if (keyring.names.includes(namespace) && isSignedBy(keyring.keyOf(namespace), method, key, query as object))
      return [namespace, key];
    throw new FwError("FORBIDDEN", "The URL's signature is wrong, or has expired.", {
      remedy: "Check this machine's clock.",
    });
  }

  server.put(ROUTE, async (request) => {
    const [place, bytes] = [signed(request), Number(request.headers["content-length"])];
    if (Number.isNaN(bytes)) throw new FwError("BAD_REQUEST", "An object needs a Content-Length.");
    await objects.put(...place, request.raw, bytes);
    return {};
  });

  server.get(ROUTE, async (request, reply) => {
    const file = await open(objects.pathOf(...signed(request))).catch(() => undefined);
    if (!file) throw new FwError("NOT_FOUND", "There is no such object.", { remedy: "Run the pipeline again." });
    await using stack = new AsyncDisposableStack();
    stack.use(file);
    const { size } = await file.stat();
    const [range, from = "0", to] = /^bytes=(\d+)-(\d+)?$/.exec(request.headers.range ?? "") ?? [];
    const [start, end] = [Number(from), Math.min(Number(to ?? size), size - 1)];
    reply.type("application/octet-stream").headers({ "accept-ranges": "bytes", "x-content-type-options": "nosniff" });
    if (start > end) return reply.code(size === 0 ? 200 : 416).send();
    if (range) reply.code(206).header("content-range", `bytes ${start}-${end}/${size}`);
    // The stream closes the file from here on.
    stack.move();
    return reply.header("content-length", end + 1 - start).send(file.createReadStream({ start, end }));
  });

  server.delete(ROUTE, async (request) => {
    await objects.remove(objects.pathOf(...signed(request)));
    return {};
  });
}

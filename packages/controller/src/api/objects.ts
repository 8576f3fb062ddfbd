import { type FileHandle, open } from "node:fs/promises";
import { FwError, tenantOf } from "@fireworks/core";
import { isSignedBy } from "@fireworks/pipelines/server";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { parse as parseRange, type Range } from "range-parser";
import { described } from "../http/route-description.ts";
import type { Services } from "../services.ts";

const ROUTE = "/objects/:namespace/:run/:name";

/** Pipelines' objects, for whoever has a URL that the namespace's key has signed. */
export function addObjectRoutes(server: FastifyInstance, { catalog, keyring, objects }: Services): void {
  /** Returns the object that the request names, or refuses a URL that was not signed for it. */
  function signedObject({ params, query, method }: FastifyRequest): { tenant: string; key: string } {
    const { namespace = "", run, name } = params as Record<string, string>;
    const key = `${run}/${name}`;
    if (keyring.has(namespace) && isSignedBy(keyring.keyOf(namespace), method, key, query as object)) {
      return { tenant: tenantOf({ namespace, namespaceCreatedAt: catalog.createdAt(namespace) }), key };
    }
    throw new FwError("FORBIDDEN", "The URL's signature is wrong, or has expired.", {
      remedy: "Check this machine's clock.",
    });
  }

  const read = described("none", "Read a pipeline's object, by a signed URL");
  server.get(ROUTE, read, async (request, reply) => {
    const { tenant, key } = signedObject(request);
    await using stack = new AsyncDisposableStack();
    const file = stack.use(await openObject(objects.pathOf(tenant, key)));
    const { size } = await file.stat();
    reply.type("application/octet-stream").headers({ "accept-ranges": "bytes", "x-content-type-options": "nosniff" });
    if (size === 0) return reply.send();
    const range = rangeOf(request.headers.range, size);
    if (range === "unsatisfiable") return reply.code(416).send();
    const { start, end } = range ?? { start: 0, end: size - 1 };
    if (range) reply.code(206).header("content-range", `bytes ${start}-${end}/${size}`);
    // The stream closes the file from here on.
    stack.move();
    return reply.header("content-length", end + 1 - start).send(file.createReadStream({ start, end }));
  });

  server.put(ROUTE, described("none", "Write one"), async (request) => {
    const { tenant, key } = signedObject(request);
    const bytes = Number(request.headers["content-length"]);
    if (Number.isNaN(bytes)) throw new FwError("BAD_REQUEST", "An object needs a Content-Length.");
    await objects.put(tenant, key, request.raw, bytes);
    return {};
  });

  server.delete(ROUTE, described("none", "Delete one"), async (request) => {
    const { tenant, key } = signedObject(request);
    await objects.remove(objects.pathOf(tenant, key));
    return {};
  });
}

async function openObject(path: string): Promise<FileHandle> {
  try {
    return await open(path);
  } catch (cause) {
    throw new FwError("NOT_FOUND", "There is no such object.", { remedy: "Run the pipeline again.", cause });
  }
}

/** Undefined stands for the whole object, which HTTP allows as the answer to several ranges or to another unit. */
function rangeOf(header: string | undefined, size: number): Range | "unsatisfiable" | undefined {
  const { type, ranges } = parseRange(size, header ?? "");
  if (type !== "bytes" || ranges.length > 1) return undefined;
  return ranges[0] ?? "unsatisfiable";
}

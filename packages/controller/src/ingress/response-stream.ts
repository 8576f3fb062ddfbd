import { type ActivationRecord, FwError, type StreamPart } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { toWebResponse } from "./web-response.ts";

const lostPart = (): FwError => new FwError("SERVICE_UNREACHABLE", "A part of the response was lost on the bus.");

/** Sends a response to the client part by part, while the function is still writing it. */
export class ResponseStream {
  readonly #reply: FastifyReply;
  readonly #namespace: string;
  readonly #maxDepth: number;
  #hasBegun = false;
  #parts = 0;
  #fault: unknown;

  constructor(reply: FastifyReply, namespace: string, maxDepth: number) {
    this.#reply = reply;
    this.#namespace = namespace;
    this.#maxDepth = maxDepth;
  }

  readonly write = ({ activationId, startKind, kind, index, data }: StreamPart): void => {
    const { raw, request } = this.#reply;
    if (this.#fault || raw.destroyed) return;
    try {
      if (index !== this.#parts++) throw lostPart();
      if (kind === "head" && !this.#hasBegun) {
        const { status, headers } = toWebResponse(data, "http", this.#maxDepth);
        headers.delete("content-length");
        headers.set("x-fw-activation-id", [activationId]).set("x-fw-start", [startKind]);
        this.#reply.hijack();
        raw.writeHead(status, [...headers].flat()).flushHeaders();
        this.#hasBegun = true;
      } else if (kind === "chunk" && this.#hasBegun) {
        // The function does not wait for a slow client, so what that has yet to read is held here.
        const chunk = Buffer.from(data, "base64");
        if (raw.writableNeedDrain) request.hold(this.#namespace, chunk.length);
        raw.write(chunk);
      }
    } catch (error) {
      this.#fault = error;
    }
  };

  /** Tells whether the response was streamed. One that failed midway is cut off, so that no client takes it for whole. */
  end(record: ActivationRecord | undefined): boolean {
    if ((record?.parts ?? 0) > this.#parts) this.#fault ??= lostPart();
    if (!this.#hasBegun && this.#fault) throw this.#fault;
    if (!this.#hasBegun) return false;
    if (record?.status === "success" && !this.#fault) this.#reply.raw.end();
    else this.#reply.raw.socket?.destroySoon();
    return true;
  }
}

import { type ActivationRecord, FwError, type StreamPart } from "@fireworks/core";
import type { FastifyReply } from "fastify";
import { addHeaders, toWebResponse } from "./web-response.ts";

const lostPart = (): FwError => new FwError("SERVICE_UNREACHABLE", "A part of the response was lost on the bus.");

/** Sends a response to the client part by part, while the function is still writing it. */
export class ResponseStream {
  readonly #reply: FastifyReply;
  readonly #namespace: string;
  readonly #added: Record<string, string>;
  #hasBegun = false;
  #parts = 0;
  #fault: unknown;
  /** Resolves when every part that has come is written. */
  #written = Promise.resolve();

  constructor(reply: FastifyReply, namespace: string, added: Record<string, string>) {
    this.#reply = reply;
    this.#namespace = namespace;
    this.#added = added;
  }

  /** Whether the head has been sent, so that no other response can be. */
  get hasBegun(): boolean {
    return this.#hasBegun;
  }

  /** This is called by the bus's reader, so a fault is kept for `end` and not thrown. */
  readonly write = (part: StreamPart): void => {
    this.#written = this.#written
      .then(() => this.#writePart(part))
      .catch((error) => {
        this.#fault = error;
      });
  };

  /**
   * A response that failed midway is cut off, so that no client takes it for whole. One that failed before its head
   * throws the fault, and the client gets that as an ordinary error.
   */
  async end(record: ActivationRecord | undefined): Promise<void> {
    await this.#written;
    if ((record?.parts ?? 0) > this.#parts) this.#fault ??= lostPart();
    if (!this.#hasBegun) {
      if (this.#fault) throw this.#fault;
      return;
    }
    if (record?.status === "success" && !this.#fault) this.#reply.raw.end();
    else this.#reply.raw.socket?.destroySoon();
  }

  async #writePart(part: StreamPart): Promise<void> {
    if (this.#fault || this.#reply.raw.destroyed) return;
    const expectedIndex = this.#parts;
    this.#parts++;
    if (part.index !== expectedIndex) throw lostPart();
    if (part.kind === "head" && !this.#hasBegun) await this.#writeHead(part);
    else if (part.kind === "chunk" && this.#hasBegun) this.#writeChunk(part);
  }

  async #writeHead({ activationId, startKind, data }: StreamPart): Promise<void> {
    const { status, headers } = await toWebResponse(data, "url");
    addHeaders(headers, this.#added);
    headers.delete("content-length");
    headers.set("x-fw-activation-id", [activationId]);
    headers.set("x-fw-start", [startKind]);
    this.#reply.hijack();
    this.#reply.raw.writeHead(status, [...headers].flat()).flushHeaders();
    this.#hasBegun = true;
  }

  #writeChunk({ data }: StreamPart): void {
    const { raw, request } = this.#reply;
    const chunk = Buffer.from(data, "base64");
    // The function does not wait for a slow client, so what the client has yet to read counts against the namespace.
    if (raw.writableNeedDrain) request.hold(this.#namespace, chunk.length);
    raw.write(chunk);
  }
}

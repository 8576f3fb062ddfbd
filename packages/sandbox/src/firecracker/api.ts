import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { FwError, KIB } from "@fireworks/core";
import { z } from "zod";

const MAX_SOCKET_PATH_BYTES = 107;
const MAX_REPLY_BYTES = 64 * KIB;
const RETRY_MS = 1;
/** The socket's file appears before Firecracker listens on it. */
const NOT_LISTENING_YET = ["ENOENT", "ECONNREFUSED"];

const Fault = z.object({ fault_message: z.string() });

export interface ApiCall {
  method: "PUT" | "PATCH";
  path: string;
  body: object;
}

/**
 * Firecracker's HTTP API. It keeps to one connection, made before the guest runs: later, a VMM that had been broken
 * into could point the socket's name at one of the host's.
 */
export class FirecrackerApi implements Disposable {
  readonly #socket: Socket;
  readonly #agent = new Agent({ keepAlive: true, maxSockets: 1 });

  private constructor(socket: Socket) {
    // An error destroys the socket, which fails the request under way or else the next one.
    this.#socket = socket.on("error", () => {});
    this.#agent.createConnection = () => socket;
  }

  /** Keeps trying until Firecracker listens, or `signal` says that it never will. */
  static async connect(path: string, signal: AbortSignal): Promise<FirecrackerApi> {
    if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
      throw new FwError(
        "VMM_PATH_TOO_LONG",
        `A socket's path holds ${MAX_SOCKET_PATH_BYTES} bytes, too few for ${path}.`,
      );
    }
    for (;;) {
      const socket = connect(path);
      try {
        await once(socket, "connect", { signal });
        return new FirecrackerApi(socket);
      } catch (error) {
        socket.destroy();
        if (!NOT_LISTENING_YET.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      }
      await sleep(RETRY_MS, undefined, { signal });
    }
  }

  async send(...calls: ApiCall[]): Promise<void> {
    for (const call of calls) {
      const { status, text } = await this.#exchange(call);
      if (status !== 204) throw failureOf(call, status, text);
    }
  }

  [Symbol.dispose](): void {
    this.#socket.destroy();
  }

  async #exchange({ method, path, body }: ApiCall): Promise<{ status: number | undefined; text: string }> {
    if (this.#socket.destroyed) throw new Error("Firecracker closed its API connection.");
    const json = JSON.stringify(body);
    // Firecracker's server cannot read a chunked body.
    const headers = { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(json) };
    const outgoing = request({ agent: this.#agent, method, path, headers });
    // An error before the reply rejects `once`, and one after it fails the reading of the reply's body.
    outgoing.on("error", () => {});
    try {
      const [reply] = (await once(outgoing.end(json), "response")) as [IncomingMessage];
      let text = "";
      for await (const chunk of reply.setEncoding("utf8")) {
        text += chunk;
        if (text.length > MAX_REPLY_BYTES) break;
      }
      return { status: reply.statusCode, text };
    } catch (cause) {
      if (!(cause as NodeJS.ErrnoException).code?.startsWith("HPE_")) throw cause;
      throw new FwError("VMM_BAD_REPLY", `Firecracker's reply to ${method} ${path} is not HTTP.`, { cause });
    }
  }
}

function failureOf({ method, path }: ApiCall, status: number | undefined, text: string): FwError {
  try {
    const fault = Fault.parse(JSON.parse(text));
    return new FwError("VMM_REFUSED", `Firecracker refused ${method} ${path}: ${fault.fault_message}`);
  } catch (cause) {
    const message = `Firecracker answered ${method} ${path} with status ${status} and no JSON fault: ${text.slice(0, 200)}`;
    return new FwError("VMM_BAD_REPLY", message, { cause });
  }
}

import {
  AgentMessage,
  type AgentRequest,
  type BuilderRequest,
  encodeFrame,
  FrameDecoder,
  FwError,
} from "@fireworks/core";
import { MessageQueue } from "./message-queue.ts";

export type LogStream = "stdout" | "stderr";
export type Reply<Type extends AgentMessage["type"]> = Extract<AgentMessage, { type: Type }> & { body: string };

export interface AgentListener {
  data(chunk: Buffer): void;
  log(stream: LogStream, chunk: Buffer): void;
  end(reason: FwError): void;
}

/** Carries an agent's bytes: through a guest's init, or through a process's pipes. */
export interface AgentTransport {
  write(bytes: Buffer): void;
  listen(listener: AgentListener): void;
}

/** The host's side of the agent protocol. Nothing that arrives is trusted: a fault ends the conversation. */
export class Agent {
  onLog: AgentListener["log"] = () => {};
  /** Set in a clone that takes calls. Tells whether it has dealt with the message. If it throws, the conversation ends. */
  onCallMessage: ((message: AgentMessage, body: string) => boolean) | undefined;
  onProfile: (data: string) => void = () => {};
  /** Set while a build is under way. It may throw, which ends the conversation. */
  onStage: ((name: string, ms?: number) => void) | undefined;
  /** Resolves, with the reason, when the agent can no longer serve. */
  readonly ended: Promise<FwError>;
  readonly maxResultBytes: number;
  readonly #transport: AgentTransport;
  readonly #messages = new MessageQueue<AgentMessage & { body: string }>();
  readonly #ending = Promise.withResolvers<FwError>();
  readonly #decoder: FrameDecoder;
  #hasEnded = false;

  constructor(transport: AgentTransport, maxResultBytes: number) {
    this.maxResultBytes = maxResultBytes;
    this.#decoder = new FrameDecoder(maxResultBytes);
    this.ended = this.#ending.promise;
    this.#transport = transport;
    transport.listen({
      data: (chunk) => this.#receive(chunk),
      log: (stream, chunk) => this.onLog(stream, chunk),
      end: (reason) => this.end(reason),
    });
  }

  get isAlive(): boolean {
    return !this.#hasEnded;
  }

  /** Whether the agent has sent a message that nobody asked for. The next call would take it for its own answer. */
  get hasUnread(): boolean {
    return this.#messages.hasUnread;
  }

  send(request: AgentRequest | BuilderRequest, body?: string): void {
    this.#transport.write(encodeFrame(request, body));
  }

  /** Waits for the next message, which must be of this type. A `failed` message is thrown as the error that it names, with any obstacle as its cause. */
  async expect<Type extends AgentMessage["type"]>(
    type: Type,
    ms: number,
    overrun: string | (() => Error) = `the guest to say "${type}"`,
  ): Promise<Reply<Type>> {
    const message = await this.#messages.take(ms, overrun);
    if (message.type === type) return message as Reply<Type>;
    if (message.type === "failed") throw new FwError(message.code, message.message, { cause: message.obstacle });
    throw this.end(new FwError("GUEST_PROTOCOL", `The guest said "${message.type}" where "${type}" was due.`));
  }

  #receive(chunk: Buffer): void {
    if (this.#hasEnded) return;
    try {
      for (const { header, body } of this.#decoder.push(chunk)) this.#dispatch(header, body);
    } catch (error) {
      this.end(FwError.from(error));
    }
  }

  /** A message that no listener takes waits for `expect`. */
  #dispatch(header: unknown, body: string): void {
    const { data: message } = AgentMessage.safeParse(header);
    if (!message) throw new FwError("GUEST_PROTOCOL", "The guest sent a message that the protocol does not have.");
    if (message.type === "profile") {
      this.onProfile(message.data);
    } else if (message.type === "stage" && this.onStage) {
      this.onStage(message.name, message.ms);
    } else if (!this.onCallMessage?.(message, body)) {
      const hadRoom = this.#messages.put({ ...message, body });
      if (!hadRoom) throw new FwError("GUEST_PROTOCOL", "The guest sent messages that nobody asked for.");
    }
  }

  /** Fails whatever waits on the agent, and all that comes later. */
  end(reason: FwError): FwError {
    this.#hasEnded = true;
    this.#messages.fail(reason);
    this.#ending.resolve(reason);
    return reason;
  }
}

export function agentExit(how: { status: number } | { signal: string }): FwError {
  const ending = "status" in how ? `exited with status ${how.status}` : `was killed by ${how.signal}`;
  return new FwError("FUNCTION_EXITED", `The function's process ${ending}.`);
}

export const outOfMemory = (): FwError => new FwError("OUT_OF_MEMORY", "The function ran out of memory.");

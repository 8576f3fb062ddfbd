import type { Announcement, ToController, ToInvoker } from "@fireworks/core";

export type Receiver<Message> = (message: Message, position: number) => void;

/**
 * Hears that the topic no longer has what the reader needs next, since it was wiped, cut short or trimmed. Reading goes
 * on from `position`. Earlier positions mean nothing now, and messages that were read before may come again.
 */
export type BreakHandler = (position: number) => void;

/** Long-lived topics. All readers of one see the same messages in the same order, each once. */
export interface Channel<Message> {
  /**
   * Resolves with the message's position. One publisher's messages keep their order. A publish that fails has
   * written its message once or not at all.
   */
  publish(topic: string, message: Message): Promise<number>;
  /** Reads what is published from now on or, on a durable bus, from the position `from`. */
  subscribe(topic: string, receive: Receiver<Message>, from?: number, onBreak?: BreakHandler): Promise<AsyncDisposable>;
  /** Lets go of the messages before this position. An invoker's topic keeps all the others for ever. */
  trim(topic: string, before: number): Promise<void>;
}

export interface Bus extends AsyncDisposable {
  /** Whether messages outlive this process, so that another can take up its work. */
  readonly isDurable: boolean;
  readonly toInvokers: Channel<ToInvoker>;
  readonly toControllers: Channel<ToController>;
  readonly announcements: Channel<Announcement>;
}

/** Holds messages that are too large for the bus. */
export interface PayloadStore {
  put(payload: Buffer): Promise<string>;
  /** Undefined once it has expired. */
  get(name: string): Promise<Buffer | undefined>;
}

export type ErrorReporter = (error: unknown) => void;

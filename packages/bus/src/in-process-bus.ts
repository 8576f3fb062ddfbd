import { FwError, type ToController, type ToInvoker } from "@fireworks/core";
import type { Bus, Channel } from "./bus.ts";

interface Topic<Message> {
  waiting: Message[];
  receive?: ((message: Message) => void) | undefined;
}

type ErrorReporter = (error: unknown) => void;

/** A bus within one process. A reader that throws is reported to `onError`, and still gets its later messages. */
export function createInProcessBus(onError: ErrorReporter = (error) => process.emitWarning(FwError.from(error))): Bus {
  const toInvokers = new InProcessChannel<ToInvoker>(onError);
  const toControllers = new InProcessChannel<ToController>(onError);
  return {
    toInvokers,
    toControllers,
    async [Symbol.asyncDispose]() {
      toInvokers.close();
      toControllers.close();
    },
  };
}

class InProcessChannel<Message> implements Channel<Message> {
  readonly #topics = new Map<string, Topic<Message>>();
  readonly #onError: ErrorReporter;
  #closed = false;

  constructor(onError: ErrorReporter) {
    this.#onError = onError;
  }

  async publish(name: string, message: Message): Promise<void> {
    const topic = this.#topic(name);
    if (topic.waiting.push(message) === 1) this.#deliverSoon(topic);
  }

  async subscribe(name: string, receive: (message: Message) => void): Promise<AsyncDisposable> {
    const topic = this.#topic(name);
    if (topic.receive) throw new FwError("CONFLICT", `The topic ${name} already has a reader.`);
    topic.receive = receive;
    this.#deliverSoon(topic);
    return {
      async [Symbol.asyncDispose]() {
        if (topic.receive === receive) topic.receive = undefined;
      },
    };
  }

  close(): void {
    this.#closed = true;
    for (const topic of this.#topics.values()) topic.receive = undefined;
  }

  #topic(name: string): Topic<Message> {
    if (this.#closed) throw new FwError("UNAVAILABLE", "The bus is closed.");
    const topic = this.#topics.get(name) ?? { waiting: [] };
    this.#topics.set(name, topic);
    return topic;
  }

  /** A microtask keeps the reader off the publisher's stack without costing a turn of the event loop. */
  #deliverSoon(topic: Topic<Message>): void {
    queueMicrotask(() => {
      while (topic.receive && topic.waiting.length > 0) {
        try {
          topic.receive(topic.waiting.shift() as Message);
        } catch (error) {
          this.#onError(error);
        }
      }
    });
  }
}

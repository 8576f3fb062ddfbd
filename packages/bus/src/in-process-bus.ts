import { FwError } from "@fireworks/core";
import type { Bus, Channel, ErrorReporter, Receiver } from "./bus.ts";

/** A bus within one process. A reader that throws is reported to `onError`, and still gets its later messages. */
export function createInProcessBus(onError: ErrorReporter = (error) => process.emitWarning(FwError.from(error))): Bus {
  let isClosed = false;

  function channel<Message>(): Channel<Message> {
    const readers = new Map<string, Set<{ receive: Receiver<Message>; from: number }>>();
    let next = 0;

    function deliver(topic: string, message: Message, position: number): void {
      for (const { receive, from } of readers.get(topic) ?? []) {
        try {
          if (position >= from && !isClosed) receive(message, position);
        } catch (error) {
          onError(error);
        }
      }
    }

    return {
      async publish(topic, message) {
        if (isClosed) throw new FwError("UNAVAILABLE", "The bus is closed.");
        const position = next++;
        // A microtask keeps the reader off the publisher's stack without costing a turn of the event loop.
        queueMicrotask(() => deliver(topic, message, position));
        return position;
      },
      async subscribe(topic, receive) {
        const reader = { receive, from: next };
        const ofTopic = readers.get(topic) ?? new Set();
        ofTopic.add(reader);
        readers.set(topic, ofTopic);
        return {
          async [Symbol.asyncDispose]() {
            ofTopic.delete(reader);
          },
        };
      },
      // It keeps no message.
      async trim() {},
    };
  }

  return {
    isDurable: false,
    toInvokers: channel(),
    toControllers: channel(),
    announcements: channel(),
    async [Symbol.asyncDispose]() {
      isClosed = true;
    },
  };
}

import type { ToController, ToInvoker } from "@fireworks/core";

/** Long-lived topics, each with one reader, which gets its messages in the order sent. */
export interface Channel<Message> {
  publish(topic: string, message: Message): Promise<void>;
  subscribe(topic: string, receive: (message: Message) => void): Promise<AsyncDisposable>;
}

export interface Bus extends AsyncDisposable {
  readonly toInvokers: Channel<ToInvoker>;
  readonly toControllers: Channel<ToController>;
}

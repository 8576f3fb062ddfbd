import { type FwError, withDeadline } from "@fireworks/core";

const MAX_UNREAD = 64;

/** Messages from a guest, for one reader. Those that came before a failure are still delivered. */
export class MessageQueue<Message> {
  readonly #unread: Message[] = [];
  #reader: PromiseWithResolvers<Message> | undefined;
  #failure: FwError | undefined;

  get hasUnread(): boolean {
    return this.#unread.length > 0;
  }

  /** Returns false if the guest has sent more than anyone asked for. */
  put(message: Message): boolean {
    if (this.#reader) {
      this.#reader.resolve(message);
      this.#reader = undefined;
      return true;
    }
    if (this.#unread.length >= MAX_UNREAD) return false;
    this.#unread.push(message);
    return true;
  }

  fail(failure: FwError): void {
    this.#failure ??= failure;
    this.#reader?.reject(this.#failure);
  }

  async take(ms: number, overrun: string | (() => Error)): Promise<Message> {
    if (this.#unread.length > 0) return this.#unread.shift() as Message;
    if (this.#failure) throw this.#failure;
    this.#reader = Promise.withResolvers();
    try {
      return await withDeadline(this.#reader.promise, ms, overrun);
    } finally {
      this.#reader = undefined;
    }
  }
}

import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { FwError } from "@fireworks/core";
import { z } from "zod";

const Message = z.object({
  id: z.int().optional(),
  error: z.object({ desc: z.string() }).optional(),
  event: z.string().optional(),
  data: z.object({ status: z.string().optional() }).optional(),
});

/** QEMU's control protocol. Commands may be sent without waiting: QEMU runs them in order. */
export class Qmp {
  readonly #socket: Duplex;
  readonly #waiting = new Map<number, PromiseWithResolvers<void>>();
  #migration: PromiseWithResolvers<void> | undefined;
  #isLoading = false;
  #nextId = 0;

  constructor(socket: Duplex) {
    this.#socket = socket;
    // Callers also wait on the process, whose end explains a broken socket.
    createInterface(socket)
      .on("error", () => {})
      .on("line", (line) => this.#receive(line));
  }

  execute(command: string, args: object = {}): Promise<void> {
    const id = this.#nextId++;
    const reply = Promise.withResolvers<void>();
    this.#waiting.set(id, reply);
    this.#socket.write(`${JSON.stringify({ execute: command, arguments: args, id })}\n`);
    return reply.promise;
  }

  /** Saves or loads device state, and waits until that is complete. */
  async migrate(command: "migrate" | "migrate-incoming", uri: string): Promise<void> {
    this.#migration = Promise.withResolvers();
    this.#isLoading = command === "migrate-incoming";
    await Promise.all([this.execute(command, { uri }), this.#migration.promise]);
  }

  #receive(line: string): void {
    let message: z.infer<typeof Message>;
    try {
      message = Message.parse(JSON.parse(line));
    } catch (cause) {
      const error = new FwError("VMM_BAD_REPLY", `QEMU's reply is not QMP: ${line.slice(0, 200)}`, { cause });
      for (const reply of [...this.#waiting.values(), this.#migration]) reply?.reject(error);
      return;
    }
    const { id = -1, error, event, data } = message;
    if (event === "MIGRATION" && data?.status === "completed") this.#migration?.resolve();
    // QEMU ends when it cannot load state, and only its last words say why. The caller waits for that end too.
    if (event === "MIGRATION" && data?.status === "failed" && !this.#isLoading) {
      this.#migration?.reject(new FwError("VMM_REFUSED", "QEMU could not save the VM's state."));
    }
    if (error) this.#waiting.get(id)?.reject(new FwError("VMM_REFUSED", `QEMU refused: ${error.desc}`));
    else this.#waiting.get(id)?.resolve();
    this.#waiting.delete(id);
  }
}

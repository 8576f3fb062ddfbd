import type { Socket } from "node:net";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { FwError, KIB, withDeadline } from "@fireworks/core";
import { type AgentListener, type AgentTransport, agentExit, outOfMemory } from "../agent/agent.ts";
import { MessageQueue } from "../agent/message-queue.ts";
import type { Vm } from "./driver.ts";

const CHANNELS = ["control", "agent", "stdout", "stderr"] as const;
const PREFIX_BYTES = 5;
const CHUNK_BYTES = 64 * KIB;
const COMMAND_MS = 60_000;
/** In the order of init's `enum health`. */
const EXHAUSTIONS = [
  { code: "OUT_OF_SPACE", message: "The function filled /tmp." },
  { code: "TOO_MANY_PROCESSES", message: "The function started too many processes or threads." },
  { code: "OUT_OF_MEMORY", message: "The function ran out of memory." },
] as const;
/** How long a broken connection waits for the VMM's end to explain it. */
const EXPLANATION_MS = 500;

/**
 * The one connection to a guest's init. Both ways it carries chunks: `u8 channel, u32 length, bytes`.
 * On the control channel init says `hello TOKEN` once it has renewed the clock and the kernel's entropy, answers each
 * command with `ok NUMBER` or `error TEXT`, and reports the agent's end: `exited STATUS`, `killed SIGNAL`, `out-of-memory`.
 */
export class InitLink implements AgentTransport, Disposable {
  readonly #socket: Socket;
  readonly #vm: Pick<Vm, "ended" | "ranOutOfMemory">;
  readonly #replies = new MessageQueue<[word: string, detail: string]>();
  readonly #closed = Promise.withResolvers<void>();
  #listener: AgentListener | undefined;
  #buffered: Buffer = Buffer.alloc(0);

  constructor(socket: Socket, vm: Pick<Vm, "ended" | "ranOutOfMemory">) {
    this.#socket = socket;
    this.#vm = vm;
    vm.ended.then((reason) => this.#fail(reason));
    socket.on("data", (chunk: Buffer) => this.#receive(chunk));
    // An error closes the socket, and the handler below reports that.
    socket.on("error", () => {});
    socket.once("close", async () => {
      this.#closed.resolve();
      await sleep(EXPLANATION_MS, undefined, { ref: false });
      this.#fail(new FwError("GUEST_LOST", "The connection to the guest broke."));
    });
  }

  /** Returns the token that the guest read from MMDS. */
  hello(): Promise<string> {
    return this.#expect("hello");
  }

  /** `env` is the agent's whole environment. */
  async startAgent(env: Record<string, string>, argv: string[]): Promise<void> {
    await this.#command("start", ...Object.entries(env).map(([name, value]) => `${name}=${value}`), ...argv);
  }

  async mountCode(): Promise<void> {
    await this.#command("mount");
  }

  async mountSystem(folder: string): Promise<void> {
    await this.#command("system", folder);
  }

  /** Holds the user's threads and processes still, and returns how many there are. */
  async freeze(): Promise<number> {
    return Number(await this.#command("freeze"));
  }

  /** How many processes the user has, the agent among them. */
  async countProcesses(): Promise<number> {
    return Number(await this.#command("processes"));
  }

  /** A checksum of all that the function has written, or nothing if init could not read all of it. */
  async sumFiles(): Promise<string | undefined> {
    const sum = await this.#command("files");
    return sum === "unreadable" ? undefined : sum;
  }

  async thaw(): Promise<void> {
    await this.#command("thaw");
  }

  /** What the function has used up, if anything. */
  async exhaustion(): Promise<FwError | undefined> {
    // Init answers 0 if all is well.
    const health = Number(await this.#command("health"));
    const found = EXHAUSTIONS[health - 1];
    if (found) return new FwError(found.code, found.message);
    return this.#vm.ranOutOfMemory?.() ? outOfMemory() : undefined;
  }

  /** Leaves init waiting to be woken, which is the state to snapshot. */
  async hangUp(): Promise<void> {
    this.#send("control", Buffer.from("hang-up"));
    await withDeadline(this.#closed.promise, COMMAND_MS, "the guest to hang up");
  }

  write(bytes: Buffer): void {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES) this.#send("agent", bytes.subarray(at, at + CHUNK_BYTES));
  }

  listen(listener: AgentListener): void {
    this.#listener = listener;
  }

  /** A socket that is closed in the orderly way lingers, and would keep its namespace alive for minutes. */
  [Symbol.dispose](): void {
    if (!this.#socket.destroyed) this.#socket.resetAndDestroy();
    this.#fail(new FwError("GUEST_LOST", "The guest was stopped."));
  }

  #command(...words: string[]): Promise<string> {
    this.#send("control", Buffer.from(words.join("\0")));
    return this.#expect("ok");
  }

  async #expect(expected: string): Promise<string> {
    const [word, detail] = await this.#replies.take(COMMAND_MS, "the guest's init");
    if (word === expected) return detail;
    throw new FwError("GUEST_LOST", `The guest's init answered "${word} ${detail.slice(0, 200)}".`);
  }

  #send(channel: (typeof CHANNELS)[number], bytes: Buffer): void {
    const prefix = Buffer.allocUnsafe(PREFIX_BYTES);
    prefix.writeUInt8(CHANNELS.indexOf(channel), 0);
    prefix.writeUInt32BE(bytes.length, 1);
    this.#socket.write(Buffer.concat([prefix, bytes]));
  }

  #receive(chunk: Buffer): void {
    let rest = this.#buffered.length > 0 ? Buffer.concat([this.#buffered, chunk]) : chunk;
    while (rest.length >= PREFIX_BYTES) {
      const channel = CHANNELS[rest.readUInt8(0)];
      const length = rest.readUInt32BE(1);
      if (!channel || length > CHUNK_BYTES) {
        this.#breakOff("sent a malformed chunk");
        return;
      }
      if (rest.length < PREFIX_BYTES + length) break;
      const bytes = rest.subarray(PREFIX_BYTES, PREFIX_BYTES + length);
      rest = rest.subarray(PREFIX_BYTES + length);
      if (channel === "control") this.#control(bytes.toString());
      else if (channel === "agent") this.#listener?.data(bytes);
      else this.#listener?.log(channel, bytes);
    }
    this.#buffered = rest;
  }

  #control(text: string): void {
    const [word = "", ...rest] = text.split(" ");
    const detail = rest.join(" ");
    if (word === "exited") this.#listener?.end(agentExit({ status: Number(detail) }));
    else if (word === "killed") this.#listener?.end(this.#explainKill(Number(detail)));
    else if (word === "out-of-memory") this.#listener?.end(outOfMemory());
    else this.#reply(word, detail);
  }

  #reply(word: string, detail: string): void {
    const hadRoom = this.#replies.put([word, detail]);
    if (!hadRoom) this.#breakOff("sent replies that nobody asked for");
  }

  #explainKill(signal: number): FwError {
    return this.#vm.ranOutOfMemory?.() ? outOfMemory() : agentExit({ signal: signalName(signal) });
  }

  #breakOff(fault: string): void {
    this.#fail(new FwError("GUEST_PROTOCOL", `The guest's init ${fault}.`));
    this[Symbol.dispose]();
  }

  #fail(reason: FwError): void {
    this.#replies.fail(reason);
    this.#listener?.end(reason);
  }
}

function signalName(signal: number): string {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `signal ${signal}`;
}

import { StringDecoder } from "node:string_decoder";
import { FwError, LIMITS } from "@fireworks/core";
import type { Agent, LogStream } from "./agent.ts";

/** A line's time and stream count towards the limit, or a flood of empty lines would get round it. */
const LINE_OVERHEAD_BYTES = 34;
/** Masking a shorter value would mangle ordinary text. */
const SHORTEST_MASKED_SECRET = 6;
const SHOWN_LINES = 12;

const prefixFor = (stream: LogStream): string => `${new Date().toISOString()} ${stream}: `;

/** Collects an agent's output as timestamped lines, up to the limit. */
export class LogBuffer {
  /** Values that no line may show. */
  secrets: string[] = [];
  readonly #maxBytes: number;
  readonly #onFlood: (error: FwError) => void;
  #lines: { prefix: string; text: string }[] = [];
  #bytes = 0;
  readonly #streams = {
    stdout: { decoder: new StringDecoder(), partial: "" },
    stderr: { decoder: new StringDecoder(), partial: "" },
  };

  constructor(maxBytes: number, onFlood: (error: FwError) => void) {
    this.#maxBytes = maxBytes;
    this.#onFlood = onFlood;
  }

  /** Takes the agent's own stdout and stderr. A flood ends the agent. */
  static of(agent: Pick<Agent, "onLog" | "end">, maxBytes: number): LogBuffer {
    const logs = new LogBuffer(maxBytes, (error) => agent.end(error));
    agent.onLog = (stream, chunk) => logs.add(stream, chunk);
    return logs;
  }

  add(stream: LogStream, chunk: Buffer): void {
    this.#write(stream, chunk);
    const floodBytes = LIMITS.logFloodFactor * this.#maxBytes;
    if (this.#bytes <= floodBytes) return;
    this.#onFlood(new FwError("LOG_FLOOD", `The function printed more than ${floodBytes} bytes.`));
  }

  /** Returns what has come since the last time, an unfinished line included. */
  take(): string[] {
    for (const name of ["stdout", "stderr"] as const) {
      if (this.#streams[name].partial) this.#addLine(name, this.#streams[name].partial);
      this.#streams[name].partial = "";
    }
    if (this.#bytes > this.#maxBytes) this.#addLine("stderr", `Output past ${this.#maxBytes} bytes was dropped.`);
    // They are masked as one text, which is one search for each secret, however many lines there are.
    const texts = this.mask(this.#lines.map(({ text }) => text).join("\n")).split("\n");
    const lines = this.#lines.map(({ prefix }, index) => prefix + texts[index]);
    this.#lines = [];
    this.#bytes = 0;
    return lines;
  }

  /** Output is masked line by line, so each line of a secret that has several is looked for alone. */
  mask(text: string): string {
    let masked = text;
    for (const line of this.secrets.flatMap((secret) => secret.split(/\r?\n/))) {
      if (line.length >= SHORTEST_MASKED_SECRET) masked = masked.replaceAll(line, "***");
    }
    return masked;
  }

  /** The last lines, without their times and streams, indented to follow an error message. */
  takeTail(): string {
    const lines = this.take().slice(-SHOWN_LINES);
    return lines.map((line) => `\n  ${line.replace(/^\S+ \w+: /, "").slice(0, 500)}`).join("");
  }

  #write(name: LogStream, chunk: Buffer): void {
    const room = this.#maxBytes - this.#bytes;
    const stream = this.#streams[name];
    if (room > 0) {
      const lines = (stream.partial + stream.decoder.write(chunk.subarray(0, room))).split("\n");
      stream.partial = lines.pop() ?? "";
      const prefix = prefixFor(name);
      for (const line of lines) {
        if (this.#bytes > this.#maxBytes) break;
        this.#lines.push({ prefix, text: line.endsWith("\r") ? line.slice(0, -1) : line });
        this.#bytes += LINE_OVERHEAD_BYTES;
      }
    }
    this.#bytes += chunk.length;
  }

  #addLine(stream: LogStream, text: string): void {
    this.#lines.push({ prefix: prefixFor(stream), text });
  }
}

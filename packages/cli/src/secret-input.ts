import { createInterface } from "node:readline";
import { FwError, LIMITS } from "@fireworks/core";
import { decodeFile } from "@fireworks/core/decode-file";
import { formatBytes } from "./format.ts";

/** Reads all of a pipe, without its last line ending; or one line from a terminal, which is not echoed. */
export async function readSecretValue(name: string): Promise<Buffer> {
  if (process.stdin.isTTY) return Buffer.from(await promptUnseen(`Value of ${name}: `));
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > LIMITS.secretBytes + "\r\n".length) {
      throw new FwError("TOO_LARGE", `The value is larger than ${formatBytes(LIMITS.secretBytes)}.`);
    }
  }
  try {
    return Buffer.from(decodeFile(bytes, { fatal: true }).replace(/\r?\n$/, ""));
  } catch {
    // Bytes that are no text are sent as they are, and the platform refuses them with its own message.
    return bytes;
  }
}

async function promptUnseen(prompt: string): Promise<string> {
  // With no output, readline turns the terminal's echo off and writes none of its own.
  using lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(prompt);
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  process.stderr.write("\n");
  return value;
}

import { createInterface } from "node:readline";
import { FwError, LIMITS } from "@fireworks/core";
import { formatBytes } from "./format.ts";

/** From a pipe, all of it less a BOM and one line ending. From a terminal, one line that is not echoed. */
export async function readSecretValue(name: string): Promise<Buffer> {
  if (process.stdin.isTTY) return Buffer.from(await promptUnseen(`Value of ${name}: `));
  let bytes = "";
  for await (const chunk of process.stdin.setEncoding("latin1")) {
    bytes += chunk;
    if (bytes.length > LIMITS.secretBytes + "\r\n".length) {
      throw new FwError("TOO_LARGE", `The value is larger than ${formatBytes(LIMITS.secretBytes)}.`);
    }
  }
  return Buffer.from(bytes.replace(/^\xef\xbb\xbf/, "").replace(/\r?\n$/, ""), "latin1");
}

async function promptUnseen(prompt: string): Promise<string> {
  // With no output, readline turns the terminal's echo off and writes none of its own.
  using lines = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(prompt);
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  process.stderr.write("\n");
  return value;
}

import { execFile } from "node:child_process";
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;

/**
 * Returns the program's stdout. An error quotes the end of its stderr, without URLs' queries, which hold
 * signatures.
 */
export function run(program: "ffmpeg" | "ffprobe", args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, ["-v", "error", ...args], { maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const lastWords = stderr.replace(/\?\S+/g, "").trim().slice(-1000);
      reject(new Error(`${program}: ${lastWords || (error.signal ?? error.code)}`));
    });
  });
}

export async function upload(path: string, url: string): Promise<void> {
  const request = (url.startsWith("https:") ? https : http).request(url, {
    method: "PUT",
    agent: false,
    headers: { "content-length": statSync(path).size },
  });
  createReadStream(path).pipe(request);
  const [reply] = (await once(request, "response")) as [IncomingMessage];
  const answer = await text(reply);
  if (reply.statusCode !== 200) {
    throw new Error(`The object store answered ${reply.statusCode}: ${answer.slice(0, 300)}`);
  }
}

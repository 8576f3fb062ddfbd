import { Agent, type IncomingHttpHeaders, request } from "node:http";

const REPLY_MS = 10 * 60_000;
const agent = new Agent({ keepAlive: true });

export interface Exchange {
  status: number | undefined;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  text: string;
}

export interface Sent {
  method: string;
  headers: Record<string, string>;
  body: string | Buffer;
}

/** Costs the client a fraction of what `fetch` does, which would count against whatever is being timed. */
export function send(url: string, { method, headers, body }: Sent): Promise<Exchange> {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, agent, timeout: REPLY_MS, headers }, (response) => {
      const chunks: Buffer[] = [];
      response.on("error", reject);
      response.on("data", (chunk: Buffer) => chunks.push(chunk));
      response.on("end", () => {
        const bytes = Buffer.concat(chunks);
        resolve({ status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() });
      });
    });
    outgoing.on("timeout", () => outgoing.destroy(new Error(`${url} was silent for too long.`))).on("error", reject);
    outgoing.end(body);
  });
}

export function postJson(url: string, value: unknown, authorization = ""): Promise<Exchange> {
  const headers = { authorization, "content-type": "application/json" };
  return send(url, { method: "POST", headers, body: JSON.stringify(value) });
}

import { Agent, type IncomingHttpHeaders, request } from "node:http";

const REPLY_MS = 10 * 60_000;
const agent = new Agent({ keepAlive: true });

export interface Exchange {
  status: number | undefined;
  headers: IncomingHttpHeaders;
  text: string;
}

/** Costs the client a fraction of what `fetch` does, which would count against whatever is being timed. */
export function postJson(url: string, value: unknown, authorization = ""): Promise<Exchange> {
  return new Promise((resolve, reject) => {
    const options = {
      method: "POST",
      agent,
      timeout: REPLY_MS,
      headers: { authorization, "content-type": "application/json" },
    };
    const outgoing = request(url, options, (response) => {
      let text = "";
      response.setEncoding("utf8").on("error", reject);
      response.on("data", (chunk: string) => {
        text += chunk;
      });
      response.on("end", () => resolve({ status: response.statusCode, headers: response.headers, text }));
    });
    outgoing.on("timeout", () => outgoing.destroy(new Error(`${url} was silent for too long.`))).on("error", reject);
    outgoing.end(JSON.stringify(value));
  });
}

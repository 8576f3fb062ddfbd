/** Makes a call from the page, and finds its record. */
import { type Api, type Call, LONG_MS, own, Refusal, type WholeCall } from "./api.ts";

const RECENT_CALLS = 50;
const RECORD_TRIES = 10;
const RECORD_PAUSE_MS = 300;

export interface TestRequest {
  name: string;
  /** Empty for whichever takes the function's calls. */
  version: string;
  body: string;
  /** Absent for a call whose body is the function's input. `headers` has one on each line. */
  http: { method: string; path: string; headers: string } | undefined;
}

export interface TestOutcome {
  /** Absent where the browser hides it, as it does a redirect. */
  response: { status: number; headers: string; bytes: Blob; text: string } | undefined;
  ms: number;
  record: WholeCall | undefined;
}

const mistake = (message: string): Refusal => new Refusal(400, message);

function headersIn(lines: string): Headers {
  const headers = new Headers();
  for (const line of lines.split("\n").filter((text) => text.trim())) {
    const [, name, value = ""] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:([\t -~]*)$/.exec(line) ?? [];
    if (!name) throw mistake(`"${line}" is not a header of the form Name: value.`);
    const isSent = new Request(location.origin, { headers: [[name, value]] }).headers.has(name);
    if (!isSent) throw mistake(`A browser does not let a page set the header ${name}.`);
    headers.append(name, value);
  }
  return headers;
}

function send(api: Api, { name, version, body, http }: TestRequest, traceparent: string): Promise<Response> {
  const target = version ? `${name}@${version}` : name;
  if (!http) {
    const url = `api/v1/${own("actions", target)}?wait=true&result=true`;
    return api.fetch(url, { method: "POST", body, headers: { traceparent } }, LONG_MS);
  }
  const { method } = http;
  const prefix = new URL(`fn/${encodeURIComponent(target)}/`, location.href).href;
  const url = new URL(prefix + http.path.trim().replace(/^\//, "")).href;
  // The key goes with the request, so ".." must not lead it to the API.
  if (!url.startsWith(prefix)) throw mistake("The path must stay within the function.");
  if (body && (method === "GET" || method === "HEAD")) throw mistake(`A browser sends no body with ${method}.`);
  const headers = headersIn(http.headers);
  if (!headers.has("traceparent")) headers.set("traceparent", traceparent);
  return api.fetch(url, { method, headers, body: body || undefined, redirect: "manual" }, LONG_MS);
}

function randomHex(bytes: number): string {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** A redirect's headers are hidden from the page, so its record is known only by the trace that it was sent with. */
async function idByTrace(api: Api, name: string, traceId: string): Promise<string | undefined> {
  for (let tries = 0; tries < RECORD_TRIES; tries++) {
    const recent = await api.get<Call[]>(own("activations"), { name, by: "end", limit: RECENT_CALLS });
    const found = recent.find((call) => call.traceId === traceId);
    if (found) return found.activationId;
    await new Promise((resolve) => setTimeout(resolve, RECORD_PAUSE_MS));
  }
  return undefined;
}

export async function makeTestCall(api: Api, request: TestRequest): Promise<TestOutcome> {
  const traceId = randomHex(16);
  const began = performance.now();
  const reply = await send(api, request, `00-${traceId}-${randomHex(8)}-01`);
  const bytes = await reply.blob();
  const ms = performance.now() - began;

  const isHidden = reply.type === "opaqueredirect";
  const headers = Array.from(reply.headers, ([name, value]) => `${name}: ${value}`).join("\n");
  const response = isHidden ? undefined : { status: reply.status, headers, bytes, text: await bytes.text() };
  const id = isHidden ? await idByTrace(api, request.name, traceId) : reply.headers.get("x-fw-activation-id");
  // The answer is shown even if its record cannot be read.
  const record = id ? await api.call(id).catch(() => undefined) : undefined;
  return { response, ms, record };
}

/** The parts of the API's replies that the page reads. */
export interface Invoker {
  id: string;
  state: string;
  vmm: string;
  accel: string;
  queued: number;
  snapshots: number;
  clones: Record<"busy" | "warm" | "spare", number>;
  memoryMb: Record<"used" | "budget" | "resident" | "unshared", number>;
}

export interface Status extends Omit<Invoker, "id" | "state" | "snapshots"> {
  version: string;
  functions: number;
  invokers: Invoker[];
}

export interface Action {
  path: string;
  version: string;
  exec: { kind: string };
  report?: {
    snapshot: { stage: string; bytes: number; workingSetBytes?: number };
    jit: { compiled: string[]; skipped: { name: string; reason: string }[] };
    warnings: string[];
  };
}

export interface Activation {
  activationId: string;
  name: string;
  start: number;
  statusCode: number;
  startKind?: string;
  timing: Record<string, number>;
}

export const OWN = "namespaces/_";

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export class Api {
  readonly #key: string;

  constructor(key: string) {
    this.#key = key;
  }

  /** It omits credentials, since otherwise a wrong key would bring up the browser's own sign-in dialog. */
  send(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { authorization: `Bearer ${this.#key}` };
    return fetch(`api/v1/${path}`, { signal: AbortSignal.timeout(30_000), ...init, headers, credentials: "omit" });
  }

  async get<Reply>(path: string): Promise<Reply> {
    const reply = await this.send(path);
    if (reply.ok) return reply.json();
    throw new Refusal(reply.status, (await reply.json()).error);
  }
}

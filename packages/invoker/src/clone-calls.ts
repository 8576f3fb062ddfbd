/**
 * The calls in one clone, and whose each of its agent's messages is.
 *
 * A function's clone usually has one call at a time, and then all that it says and prints is that call's. A clone is
 * shared if it takes several, or holds a web app. Its agent then marks everything with a call's id. Output that has no
 * mark, such as a child process's, goes to the next call that ends.
 */
import { randomBytes } from "node:crypto";
import { addAbortListener } from "node:events";
import { type AgentMessage, type Caller, FwError, type Limits, withDeadline } from "@fireworks/core";
import { LogBuffer } from "@fireworks/sandbox";
import type { Clone } from "@fireworks/snapshotter";
import { AppConnections } from "@fireworks/streams";
import { Leftovers } from "./leftovers.ts";
import { OpenCall } from "./open-call.ts";

const HEALTH_MS = 15_000;
const SHARE_MS = 60_000;
const SHUTDOWN_MS = 5000;

export interface CloneCallsOptions {
  clone: Clone;
  secrets: Record<string, string>;
  concurrency: number;
  isWebApp: boolean;
  limits: Limits;
}

export interface EndedCall {
  logs: string[];
  /** The output of the work that it has left running. */
  lateLogs: Promise<string[]>;
}

const NO_LATE_LOGS: Promise<string[]> = Promise.resolve([]);

export class CloneCalls {
  readonly isShared: boolean;
  /** Shows the clone's server that a request is the host's. */
  readonly webKey = randomBytes(16).toString("hex");
  /** Set for a web app, once `ready` has resolved. */
  connections: AppConnections | undefined;
  /** Whether any call has begun in it. */
  hasServed = false;
  readonly #options: CloneCallsOptions;
  readonly #running = new Map<string, { call: OpenCall; acting: Disposable }>();
  readonly #leftovers = new Leftovers(() => this.#endOverdueWork());
  #sharing: Promise<void> | undefined;
  #hasShutdown = false;
  #healthCheck: Promise<FwError | undefined> | undefined;
  #death: FwError | undefined;

  constructor(options: CloneCallsOptions) {
    const { clone, concurrency, isWebApp } = options;
    this.#options = options;
    this.isShared = concurrency > 1 || isWebApp;
    clone.agent.onCallMessage = (message, body) => this.#hear(message, body);
    clone.agent.ended.then((reason) => {
      this.#death = reason;
      for (const { call } of this.#running.values()) call.end(reason);
      this.#endLeftovers();
    });
  }

  get hasLeftovers(): boolean {
    return !this.#leftovers.isEmpty;
  }

  /** Must have resolved before a call begins. */
  ready(): Promise<void> {
    this.#sharing ??= this.isShared ? this.#share() : Promise.resolve();
    return this.#sharing;
  }

  begin(caller: Caller, onWaiting: () => void): OpenCall {
    const { clone, secrets } = this.#options;
    // It may have died while the call waited for the right to start. A request to it would hang until its timeout.
    if (this.#death) throw this.#death;
    if (clone.agent.hasUnread) throw new FwError("GUEST_PROTOCOL", "The guest sent messages that nobody asked for.");
    if (this.hasLeftovers && this.#running.size === 0) this.#leftovers.addToNewest(clone.logs.take());
    if (caller.apiKey) {
      clone.logs.secrets = [...new Set([...Object.values(secrets), ...clone.logs.secrets, ...formsOf(caller.apiKey)])];
    }
    const call = new OpenCall(caller.activationId, onWaiting);
    this.#running.set(call.id, { call, acting: clone.actFor(caller) });
    return call;
  }

  /** `leftoversMs` is how long the work that the call has left may run, if it has left any. */
  end(call: OpenCall, leftoversMs: number | undefined): EndedCall {
    this.#running.get(call.id)?.acting[Symbol.dispose]();
    this.#running.delete(call.id);
    const logs = this.#options.clone.logs.take().concat(call.logs?.take() ?? []);
    if (leftoversMs === undefined || call.isIdle || this.#death) return { logs, lateLogs: NO_LATE_LOGS };
    return { logs, lateLogs: this.#leftovers.add(call.id, leftoversMs) };
  }

  /** What a failed call has used up would fail the clone's next call too. A guest too busy to say is no better. */
  exhaustion(): Promise<FwError | undefined> {
    const overrun = (): FwError =>
      new FwError("FUNCTION_FAILED", "The function failed, and left its guest unresponsive.");
    // Init answers one question at a time, so calls that fail together share the answer.
    this.#healthCheck ??= withDeadline(this.#options.clone.exhaustion(), HEALTH_MS, overrun)
      .catch(FwError.from)
      .finally(() => {
        this.#healthCheck = undefined;
      });
    return this.#healthCheck;
  }

  /** For a clone that has no call: tells whether it could begin one, once its leftovers let the runtime answer. */
  async ping(ms: number): Promise<boolean> {
    const { agent } = this.#options.clone;
    agent.send({ type: "ping" });
    const [answer] = await Promise.allSettled([agent.expect("done", ms)]);
    return answer.status === "fulfilled";
  }

  /** The clone is being replaced, so the connections that are open to it now must end in time. */
  drain(): void {
    for (const { call } of this.#running.values()) call.onDrain?.();
  }

  /** Comes before the clone is destroyed. Its leftovers get their time, unless `hurry` aborts. It never rejects. */
  async windDown(hurry: AbortSignal): Promise<void> {
    const { agent } = this.#options.clone;
    if (this.hasLeftovers) {
      using _listener = addAbortListener(hurry, () => this.#endLeftovers());
      await this.#leftovers.whenGone();
    }
    const stopping = new FwError("UNAVAILABLE", "The platform is stopping.");
    if (this.isShared) for (const { call } of this.#running.values()) call.end(stopping);
    this.connections?.[Symbol.dispose]();
    if (!this.#hasShutdown || !this.hasServed || !agent.isAlive) return;
    agent.send({ type: "shut-down" });
    // The clone is destroyed whether or not its app has shut down in time.
    await Promise.allSettled([agent.expect("done", SHUTDOWN_MS)]);
  }

  async #share(): Promise<void> {
    const { clone, secrets, concurrency, isWebApp } = this.#options;
    const web = isWebApp ? { address: clone.address, key: this.webKey } : undefined;
    clone.agent.send({ type: "share", concurrency, env: secrets, web });
    const { port, hasShutdown } = await clone.agent.expect("sharing", SHARE_MS);
    this.#hasShutdown = hasShutdown;
    if (port) this.connections = new AppConnections(() => clone.connect(port));
  }

  /** Tells whether the message was one of a call's. A shared clone may still speak of a call that has been given up. */
  #hear(message: AgentMessage, body: string): boolean {
    switch (message.type) {
      case "idle":
        this.#hearIdle();
        return true;
      case "log":
        this.#logsOf(message.call).add(message.stream, Buffer.from(body, "base64"));
        return true;
      case "waiting":
        this.#running.get(message.call)?.call.onWaiting();
        return true;
      case "part":
        return this.#hearPart(this.#callOf(message), message.kind, body) || this.isShared;
      case "result": {
        const call = this.#callOf(message);
        if (call && !message.pending && !this.isShared) this.#leftovers.endAll();
        call?.end({ ...message, body });
        return call !== undefined || this.isShared;
      }
      default:
        return false;
    }
  }

  #callOf({ call: id }: { call?: string | undefined }): OpenCall | undefined {
    const found = this.isShared ? this.#running.get(id ?? "") : this.#running.values().next().value;
    return found?.call.hasEnded ? undefined : found?.call;
  }

  #hearPart(call: OpenCall | undefined, kind: "head" | "chunk", data: string): boolean {
    if (!call?.onPart) return false;
    try {
      call.onPart(kind, data);
    } catch (error) {
      call.end(FwError.from(error));
    }
    return true;
  }

  /** It may overtake the end of the call that it follows, which is then still being judged. */
  #hearIdle(): void {
    for (const { call } of this.#running.values()) call.isIdle ||= call.hasEnded;
    this.#endLeftovers();
    if (this.isShared) return;
    // The calls have been answered, so what their leftovers have used up costs only the clone.
    this.exhaustion().then((error) => error && this.#running.size === 0 && this.#options.clone.agent.end(error));
  }

  #endLeftovers(): void {
    if (this.hasLeftovers && this.#running.size === 0) this.#leftovers.addToNewest(this.#options.clone.logs.take());
    this.#leftovers.endAll();
  }

  /** A function's leftovers are ended with its clone. A server's, such as an interval, run on as they would anywhere. */
  #endOverdueWork(): void {
    const { agent, logs } = this.#options.clone;
    if (this.#running.size > 0) return;
    this.#leftovers.addToNewest(logs.take());
    if (!this.isShared) agent.end(new FwError("FUNCTION_TIMED_OUT", "Work that a call left ran past its deadline."));
  }

  #logsOf(id: string): LogBuffer {
    const { clone, limits } = this.#options;
    const call = this.#running.get(id)?.call;
    const owner = call ?? this.#leftovers.find(id);
    if (!owner) return clone.logs;
    owner.logs ??= new LogBuffer(limits.logBytes, (flood) => {
      // Among other calls, a flood ends only its own. Once that has been given up, the rest is the clone's.
      if (call) call.end(flood);
      else clone.agent.end(flood);
    });
    owner.logs.secrets = clone.logs.secrets;
    return owner.logs;
  }
}

/** A key as a Basic header has it, and its secret half alone. */
const formsOf = (key: string): string[] => [btoa(key), key.slice(key.indexOf(":") + 1)];

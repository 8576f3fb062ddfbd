import type { Host } from "./channel.ts";
import { messageOf } from "./failures.ts";
import { type CallOrigin, origins } from "./origin.ts";
import type { PendingWork } from "./pending-work.ts";
import type { SharedCalls } from "./shared-calls.ts";
import { type Call, type Caller, failed, type Invoke, type Outcome, type Status } from "./styles/call.ts";
import { pourBody, streamIn } from "./styles/streams.ts";

// Taken now, since user code may replace them.
const { parse, stringify } = JSON;

export interface InvocationContext {
  host: Host;
  work: PendingWork;
  /** Set once the clone is shared. */
  shared: SharedCalls | undefined;
  /** A reason why a warm-up call that succeeded must still not be in the snapshot. */
  taint(): string | undefined;
  /** The result has been sent. */
  onReplied(): void;
}

/** One call, from its request to the end of the work that it leaves running. */
export class Invocation implements Call, CallOrigin {
  stage: CallOrigin["stage"] = "foreground";
  readonly request: Invoke;
  isSettled = false;
  /** A later request has arrived, whose reply covers whatever is still running. */
  isSuperseded = false;
  readonly #context: InvocationContext;
  #quietTimesAtReply: number | undefined;

  constructor(request: Invoke, context: InvocationContext) {
    this.request = request;
    this.#context = context;
  }

  get activationId(): string {
    return this.request.activationId;
  }

  get isShared(): boolean {
    return this.#context.shared !== undefined;
  }

  get variables(): Record<string, string> {
    return this.request.env;
  }

  /** Whether work that it has left may still be running. */
  get hasLeftovers(): boolean {
    return this.#quietTimesAtReply === this.#context.work.quietTimes;
  }

  get overlaps(): boolean {
    return this.#context.shared ? !this.isSettled || this.hasLeftovers : this.isSuperseded && this.hasLeftovers;
  }

  start(caller: Caller, body: string): void {
    try {
      origins.run(this, caller, parse(body || "{}"), this);
    } catch (thrown) {
      this.settle(failed("action developer error", thrown));
    }
  }

  readonly settle = (outcome: Outcome): void => {
    if (this.isSettled) return;
    const stream = outcome.status === "success" ? streamIn(outcome.value) : undefined;
    if (stream) {
      pourBody(stream.head, stream.body, this).then(this.settle, (thrown) =>
        this.settle(failed("application error", thrown)),
      );
      return;
    }
    this.isSettled = true;
    const { host, work, shared, taint, onReplied } = this.#context;
    const reason = this.request.warmup ? taint() : undefined;
    const [status, body] = this.#serialise(
      reason ? { status: "application error", value: { error: reason } } : outcome,
    );
    const { isErrorReturned, thrown } = outcome;
    if (shared) {
      this.#quietTimesAtReply = work.quietTimes;
      shared.end(this.activationId, this.request.deadline, { status, isErrorReturned, thrown }, body);
      return;
    }
    work.check(this.request.deadline, (isBusy) => {
      const pending = isBusy && !this.request.rehearsal;
      if (pending) this.#quietTimesAtReply = work.quietTimes;
      host.send({ type: "result", status, pending, isErrorReturned, thrown }, body);
      if (pending) void this.#reportIdle();
      onReplied();
    });
  };

  readonly sendPart: Call["sendPart"] = (kind, data) => {
    const { host, shared } = this.#context;
    if (!this.isSettled) host.send({ type: "part", kind, call: shared && this.activationId }, data);
  };

  readonly whenIdle = (callback: (isCertain: boolean) => void): void => {
    if (this.isSettled) return;
    const { work } = this.#context;
    void work
      .untilIdle(this.request.deadline, () => !this.isSettled)
      .then((isIdle) => isIdle && callback(!work.hasBackground));
  };

  #serialise({ status, value }: Outcome): [Status, string] {
    let body: string;
    try {
      body = stringify(value) ?? "null";
    } catch (thrown) {
      return this.#serialise(
        failed("action developer error", `The result cannot be sent as JSON: ${messageOf(thrown)}`),
      );
    }
    return status === "too large" || Buffer.byteLength(body) > this.request.maxResultBytes
      ? ["too large", ""]
      : [status, body];
  }

  async #reportIdle(): Promise<void> {
    const { host, work } = this.#context;
    work.noteUnfinished(this);
    if (await work.untilIdle(this.request.deadline, () => !this.isSuperseded)) host.send({ type: "idle" });
    // What outlives its deadline, such as an interval, must not keep every later call pending.
    else if (!this.isSuperseded) work.moveAllToBackground();
  }
}

import { realpathSync } from "node:fs";
import type { Server } from "node:http";
import { join } from "node:path";
import { getHeapStatistics } from "node:v8";
import type { AgentMessage, AgentRequest, Obstacle } from "@fireworks/core";
import { addon } from "./addon.ts";
import type { Host } from "./channel.ts";
import { closeConnections, isHandledByPool, lastingConnections } from "./connections.ts";
import { Environment } from "./environment.ts";
import { failure, logThrown, messageOf, type Source } from "./failures.ts";
import { HOOK_NAMES, hooks, type Phase } from "./hooks.ts";
import { emptyIdPools, watchIdPools } from "./id-pools.ts";
import { Invocation, type InvocationContext } from "./invocation.ts";
import { Jit } from "./jit.ts";
import { addLayerPrograms } from "./lambda-layers.ts";
import { type Load, loadFunction } from "./load-function.ts";
import { Modules } from "./modules.ts";
import { collectGarbage, enableBaselineCompiler, finishCompiling } from "./natives.ts";
import { type Origin, origins } from "./origin.ts";
import { markApiRequests, markOutput } from "./overlap.ts";
import type { PendingWork } from "./pending-work.ts";
import { exhaustBatches, markContextsStale, reseed } from "./randomness.ts";
import { forgivePorts } from "./servers.ts";
import { SharedCalls } from "./shared-calls.ts";
import { applyStartUpVariables } from "./start-up-variables.ts";
import { type Caller, failed, type Invoke } from "./styles/call.ts";
import { installAwsLambda } from "./styles/lambda-stream.ts";
import { openWhiskCaller } from "./styles/openwhisk.ts";
import { parkWarnings } from "./warnings.ts";
import { importPackage } from "./watch/imports.ts";
import { Watch } from "./watch/watch.ts";
import { serveApp, WebCall } from "./web-server.ts";
import { markWorkersStale } from "./workers.ts";

/** How long a load waits for requests that the module began and did not await. */
const UNAWAITED_REQUESTS_MS = 5000;
/** Below this much growth, a full collection costs a deploy more than it saves the clones. */
const GROWTH_WORTH_COLLECTING = 8 * 1024 * 1024;
/** Deep enough to reach the user's line from inside a package that is loading. */
const LOAD_STACK_FRAMES = 50;
/** A clone that has served this many is likely to serve more. Preparing a base serves fewer. */
const CALLS_BEFORE_BASELINE = 10;

// Taken now, since user code may replace it.
const { now } = Date;

export type FunctionRequest = Exclude<AgentRequest, { type: "prepare" | "ping" }>;

type Share = Extract<AgentRequest, { type: "share" }>;
type Abandon = Extract<AgentRequest, { type: "abandon" }>;
type Import = Extract<AgentRequest, { type: "import" }>;

let rehearsals = 0;
/** Answers at once and through a promise by turns, as functions do. */
const standIn = openWhiskCaller((given) => {
  const result = { ...(given as object), at: `${now()}` };
  return rehearsals++ % 2 === 0 ? result : Promise.resolve(result);
}, undefined);

let heapAfterCollection = 0;

/** Serves the requests that concern one function. */
export class Agent implements Disposable {
  readonly #host: Host;
  readonly #work: PendingWork;
  readonly #environment = new Environment();
  readonly #invocationContext: InvocationContext;
  #source: Source = { root: "", entry: "" };
  #modules: Modules | undefined;
  #jit: Jit | undefined;
  #watch: Watch | undefined;
  #roots: unknown[] = [];
  #caller: Caller = () => {
    throw new Error("No function is loaded.");
  };
  #server: Server | undefined;
  /** The last call, unless the clone is shared. */
  #invocation: Invocation | undefined;
  #areCallsApart = false;
  /** Takes uncaught errors while a load, a hook or a park is under way. */
  #onPhaseError: ((thrown: unknown) => void) | undefined;
  #isLoading = false;
  #calls = 0;
  #loadWarnings: string[] = [];
  #onDone = (): void => {};

  constructor(host: Host, work: PendingWork) {
    this.#host = host;
    this.#work = work;
    this.#invocationContext = {
      host,
      work,
      shared: undefined,
      taint: () => this.#secretTaint(),
      onReplied: () => this.#onDone(),
    };
  }

  /** Calls `onDone` when the request has had its last reply, `idle` aside. */
  serve(request: FunctionRequest, body: string, onDone: () => void): void {
    this.#onDone = onDone;
    if (this.#invocation) this.#invocation.isSuperseded = true;
    if (this.#invocation?.hasLeftovers && request.type === "invoke" && !request.warmup) this.#keepCallsApart();
    this.#invocation = undefined;
    if (request.type === "invoke") this.#invoke(request, body);
    else if (request.type === "abandon") this.#abandon(request);
    else {
      this.#reply(request).then((reply) => {
        this.#host.send(reply);
        onDone();
      }, crash);
    }
  }

  /** Fails whatever is under way, unless the error is known to come from something else. */
  onUncaught(thrown: unknown): void {
    const origin = origins.getStore();
    const isCall = origin instanceof Invocation || origin instanceof WebCall;
    const call = this.#invocationContext.shared && isCall ? origin : this.#invocation;
    if (this.#onPhaseError) this.#onPhaseError(thrown);
    else if (call && !call.isSettled && (origin ?? call) === call)
      call.settle(failed("action developer error", thrown));
    else {
      logThrown(thrown);
      // A callback on a pooled connection has the origin of the call that opened it. Then this call is left hanging.
      const last = this.#invocation;
      last?.whenIdle(() => last.settle({ status: "action developer error", value: { error: messageOf(thrown) } }));
    }
  }

  onExit(code: number): void {
    if (!this.#isLoading) return;
    this.#host.send(this.#loadFailure(new Error(`The function called process.exit(${code}) while it was loading.`)));
  }

  [Symbol.dispose](): void {
    this.#modules?.[Symbol.dispose]();
  }

  #invoke(request: Invoke, body: string): void {
    if (!request.warmup && !request.rehearsal) this.#countCall();
    if (this.#watch) this.#watch.draws.namesLines = false;
    const invocation = new Invocation(request, this.#invocationContext);
    const { shared } = this.#invocationContext;
    if (shared) {
      shared.begin(request.activationId);
      invocation.start(this.#caller, body);
      this.#onDone();
      return;
    }
    this.#environment.setForCall(request.env);
    this.#invocation = invocation;
    invocation.start(request.rehearsal ? standIn : this.#caller, body);
  }

  #countCall(): void {
    this.#calls++;
    if (this.#calls === CALLS_BEFORE_BASELINE) enableBaselineCompiler();
  }

  /** A request that has arrived ends by itself, since its connection has been closed. */
  #abandon({ call }: Abandon): void {
    const { shared } = this.#invocationContext;
    if (shared && !shared.isRunning(call)) shared.end(call, 0, { status: "success" });
    this.#onDone();
  }

  async #share({ env, web }: Share): Promise<AgentMessage> {
    const work = this.#work;
    const calls = new SharedCalls(this.#host, work);
    this.#invocationContext.shared = calls;
    this.#environment.setForCall(env);
    this.#keepCallsApart();
    const app = this.#server;
    const port = web && app && (await serveApp({ ...web, app, calls, work, onCall: () => this.#countCall() }));
    return { type: "sharing", port, hasShutdown: false };
  }

  /** It is done only once calls do overlap, since it changes objects that the function can see. */
  #keepCallsApart(): void {
    if (this.#areCallsApart) return;
    this.#areCallsApart = true;
    markOutput(this.#host);
    markApiRequests(process.env.__OW_API_HOST);
    this.#environment.separateCalls();
  }

  async #reply(request: Exclude<FunctionRequest, Invoke | Abandon>): Promise<AgentMessage> {
    switch (request.type) {
      case "load":
        return this.#load(request);
      case "import":
        return this.#import(request);
      case "inspect":
        if (!this.#watch) throw new Error("The function is not being watched.");
        this.#environment.setForCall({});
        return this.#watch.inspect(request.recordState ? this.#roots : undefined);
      case "optimize":
        this.#jit?.optimize(request.budgetMs);
        return { type: "done" };
      case "hooks":
        this.#environment.setForCall(request.env);
        return this.#runHooks(request.phase);
      case "park":
        return this.#park();
      case "share":
        return this.#share(request);
      case "map-pages":
        addon.mapPages();
        return { type: "done" };
      case "shut-down":
        return { type: "done" };
    }
  }

  async #load(request: Load): Promise<AgentMessage> {
    const usualFrames = Error.stackTraceLimit;
    Error.stackTraceLimit = LOAD_STACK_FRAMES;
    this.#isLoading = true;
    using _ports = forgivePorts();
    try {
      const modules = this.#modules ?? this.#setUp(request);
      this.#environment.setLasting(request.env);
      this.#jit = new Jit(modules.manifest, request.jit);
      const { handler, style, caller, server, roots } = await this.#inPhase(async (origin) => {
        const loaded = await loadFunction(request, modules, this.#work);
        await this.#work.finish(origin, UNAWAITED_REQUESTS_MS);
        return loaded;
      });
      this.#caller = caller;
      this.#server = server;
      this.#roots = roots;
      this.#jit.noteEndOfLoad();
      return this.#secretFailure("while the function loads") ?? { type: "loaded", handler, style };
    } catch (thrown) {
      return this.#loadFailure(thrown);
    } finally {
      this.#isLoading = false;
      if (Error.stackTraceLimit === LOAD_STACK_FRAMES) Error.stackTraceLimit = usualFrames;
    }
  }

  #setUp({ root: given, entry, env, withheldSecrets, isLambda, isWatched }: Load | Import): Modules {
    const root = realpathSync(given);
    this.#source = { root, entry };
    watchIdPools();
    this.#modules = new Modules(root);
    const { workFolder = ".", server } = this.#modules.manifest;
    process.chdir(join(root, workFolder));
    addLayerPrograms(root);
    this.#environment.setLasting({ ...server?.variables, ...env });
    if (isLambda) installAwsLambda();
    this.#environment.watch(withheldSecrets, root);
    this.#loadWarnings = applyStartUpVariables(env);
    if (isWatched) this.#watch = new Watch(root, this.#environment, withheldSecrets);
    this.#modules.listener = this.#watch;
    return this.#modules;
  }

  async #import(request: Import): Promise<AgentMessage> {
    try {
      if (!this.#modules) this.#setUp(request);
      await this.#inPhase(async (origin) => {
        await importPackage(request.name);
        await this.#work.finish(origin, UNAWAITED_REQUESTS_MS);
      });
      return { type: "done" };
    } catch (thrown) {
      return failure("LOAD_FAILED", thrown, this.#source);
    }
  }

  /** A missing secret is the likely cause of whatever else went wrong. */
  #loadFailure(thrown: unknown): AgentMessage {
    const forSecret = this.#secretFailure("while the function loads");
    if (forSecret) return forSecret;
    const [obstacle] = this.#environment.takeObstacles();
    return { ...failure("LOAD_FAILED", thrown, this.#source), obstacle };
  }

  async #runHooks(phase: Phase): Promise<AgentMessage> {
    const secretFailure = () => this.#secretFailure(`in a ${HOOK_NAMES[phase]} hook`);
    try {
      this.#environment.takeSecretRead();
      // Where there is no snapshot, no park ends this watch.
      if (phase === "after-restore") emptyIdPools();
      await this.#inPhase(async (origin) => {
        for (const hook of hooks[phase]) await hook();
        this.#work.noteUnfinished(origin);
      });
      this.#work.moveAllToBackground();
      return secretFailure() ?? { type: "done" };
    } catch (thrown) {
      return secretFailure() ?? failure("HOOK_FAILED", thrown, this.#source, `The ${HOOK_NAMES[phase]} hook failed: `);
    }
  }

  /** Runs user code that any uncaught error fails. */
  async #inPhase<T>(work: (origin: Origin) => Promise<T>): Promise<T> {
    const origin: Origin = { stage: "foreground" };
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#onPhaseError = reject;
        origins.run(origin, work, origin).then(resolve, reject);
      });
    } finally {
      this.#onPhaseError = undefined;
    }
  }

  async #park(): Promise<AgentMessage> {
    this.#environment.setForCall({});
    const environmentCopiedAt = this.#environment.stopWatching();
    const drawnAt = [...(this.#watch?.draws.ownLines ?? [])];
    this.#work.moveAllToBackground();
    const peers = lastingConnections().map(({ subject }) => subject);
    const obstacles = await this.#closeConnections();
    this.#stopWatching();

    // No user code runs from here to the reseeding.
    const isLarge = getHeapStatistics().used_heap_size > heapAfterCollection + GROWTH_WORTH_COLLECTING;
    const collectsAll = isLarge || !this.#modules;
    collectGarbage(collectsAll ? "all" : "young");
    if (collectsAll) heapAfterCollection = getHeapStatistics().used_heap_size;
    const jit = this.#jit?.finish() ?? { compiled: [], skipped: [] };
    exhaustBatches();
    markWorkersStale();
    markContextsStale();
    emptyIdPools();
    const leftovers = { drawnAt, peers, childProcesses: this.#work.childProcesses, environmentCopiedAt };
    const warnings = [...this.#loadWarnings, ...parkWarnings(leftovers)];
    const hasAfterRestoreHooks = hooks["after-restore"].length > 0;
    finishCompiling();
    addon.returnFreeMemory();
    this.#host.send({ type: "parked", jit, warnings, hasAfterRestoreHooks, obstacles });
    reseed(this.#host.awaitRestore());
    return { type: "resumed" };
  }

  /** Clients throw when their connection closes under them. One that does, outside any pool, will not recover. */
  async #closeConnections(): Promise<Obstacle[]> {
    const obstacles: Obstacle[] = [];
    this.#onPhaseError = (thrown) => {
      if (!isHandledByPool(thrown)) obstacles.push({ kind: "connection", subject: "a server" });
    };
    await closeConnections();
    this.#onPhaseError = undefined;
    return obstacles;
  }

  #stopWatching(): void {
    this.#watch?.[Symbol.dispose]();
    this.#watch = undefined;
    if (this.#modules) this.#modules.listener = undefined;
  }

  #secretFailure(when: string): AgentMessage | undefined {
    const obstacle = this.#environment.takeSecretRead();
    if (!obstacle) return undefined;
    return { type: "failed", code: "SECRET_READ_AT_LOAD", message: describeSecretUse(obstacle, when), obstacle };
  }

  /** The call may have kept what it made without the secret, such as a client, for every clone to use. */
  #secretTaint(): string | undefined {
    const [obstacle] = this.#environment.takeObstacles();
    return obstacle && describeSecretUse(obstacle, "in a warm-up call");
  }
}

function describeSecretUse({ kind, subject: name, place }: Obstacle, when: string): string {
  const use = kind === "secret" ? `The secret ${name} is read` : `The environment, with the secret ${name}, is copied`;
  const remedy = `To have it from the load on, and so in the snapshot, deploy with --secret ${name}:load.`;
  return `${place ? `${place}: ` : ""}${use} ${when}, but it arrives only after a restore. ${remedy}`;
}

/** A fault of the agent's own. Going on could serve a clone that was not reseeded. */
export function crash(thrown: unknown): never {
  process.stderr.write(`The Node.js agent failed: ${(thrown as Error | undefined)?.stack ?? thrown}\n`);
  process.exit(70);
}

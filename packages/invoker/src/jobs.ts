import { FwError, type Invocation, type JobPlan, LIMITS, parseAllowRule } from "@fireworks/core";
import { HostedJobs, jobEnded } from "@fireworks/particle";
import type { Templates } from "@fireworks/snapshotter";
import type { Logger } from "pino";
import type { Member, Pool } from "./pool.ts";
import type { Scheduler } from "./scheduler.ts";

/** Gives Particle's jobs their clones. Those are no pool's, and count against the budget as a reservation. */
export class Jobs implements AsyncDisposable {
  readonly #hosted: HostedJobs<Member & AsyncDisposable>;
  readonly #templates: Templates;
  readonly #scheduler: Scheduler;

  constructor(templates: Templates, scheduler: Scheduler, log: Logger) {
    this.#hosted = new HostedJobs((err) => log.error({ err }, "a job failed"));
    this.#templates = templates;
    this.#scheduler = scheduler;
  }

  admit(plan: JobPlan, invokerId: string, findPool: () => Promise<Pool>): Promise<void> {
    return this.#hosted.admit(plan, invokerId, async () => {
      const { network } = this.#templates;
      if (!network)
        throw new FwError("BAD_REQUEST", "A job needs a sandbox that takes snapshots.", {
          remedy: "Unset FW_VMM and FW_SNAPSHOTS.",
        });
      const pool = await findPool();
      const { supply } = pool;
      const secrets = await supply.currentSecrets();
      return {
        network,
        allow: supply.allow.map(parseAllowRule),
        leaseMs: LIMITS.queueMs + supply.version.timeoutMs,
        parallelStarts: this.#scheduler.parallelStarts,
        reserve: (members) => this.#scheduler.reserve(pool, members),
        async start(berth, metadata) {
          const clone = await supply.makeClone(secrets, { berth, metadata });
          const dispose = async (): Promise<void> => {
            clone.agent.end(jobEnded());
            await clone[Symbol.asyncDispose]();
          };
          return { pool, clone, secrets, kind: "snapshot", idleSince: 0, [Symbol.asyncDispose]: dispose };
        },
      };
    });
  }

  memberFor({ id, rank }: NonNullable<Invocation["job"]>): Member {
    return this.#hosted.take(id, rank);
  }

  end(jobId: string): Promise<void> {
    return this.#hosted.end(jobId);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#hosted[Symbol.asyncDispose]();
  }
}

import { FwError, type JobPlan, LIMITS, parseAllowRule } from "@fireworks/core";
import { HostedJobs, type JobResources, jobEnded } from "@fireworks/jobs";
import type { JobPlacement } from "@fireworks/sandbox";
import type { Clone, Templates } from "@fireworks/snapshotter";
import type { Logger } from "pino";
import { type Secrets, SuspectTemplate } from "./clone-source.ts";
import type { Pool, PooledClone } from "./pool.ts";
import type { Preparer } from "./preparer.ts";
import type { Scheduler } from "./scheduler.ts";
import { Seats } from "./seats.ts";

/** A job's member looks like a pooled clone to the call that runs in it, but no pool holds it. */
type Member = PooledClone & AsyncDisposable;

export interface JobsOptions {
  network: Templates["network"];
  scheduler: Scheduler;
  preparer: Preparer;
  parallelStarts: number;
  log: Logger;
}

/** The jobs on this invoker. Their members count against the memory budget as one reservation for each job. */
export class Jobs extends HostedJobs<Member> {
  readonly #options: JobsOptions;

  constructor(options: JobsOptions) {
    super((err) => options.log.error({ err }, "a job failed"));
    this.#options = options;
  }

  /** Starts this invoker's members of the job, all or none. */
  start(plan: JobPlan, invokerId: string, findPool: () => Promise<Pool>): Promise<void> {
    return this.admit(plan, invokerId, async () => this.#resourcesFor(await findPool()));
  }

  async #resourcesFor(pool: Pool): Promise<JobResources<Member>> {
    const { network, scheduler, parallelStarts } = this.#options;
    if (!network) {
      throw new FwError("BAD_REQUEST", "A job needs a sandbox that takes snapshots.", {
        remedy: "Unset FW_VMM and FW_SNAPSHOTS.",
      });
    }
    const secrets = await pool.source.currentSecrets();
    return {
      network,
      allow: pool.source.allow.map(parseAllowRule),
      leaseMs: LIMITS.queueMs + pool.version.timeoutMs,
      parallelStarts,
      reserve: (members) => scheduler.reserve(pool, members),
      start: async (attachment, metadata) => {
        const clone = await this.#restore(pool, secrets, { attachment, metadata });
        const dispose = async (): Promise<void> => {
          clone.agent.end(jobEnded());
          await clone[Symbol.asyncDispose]();
        };
        return {
          pool,
          clone,
          secrets,
          kind: "snapshot",
          idleSince: 0,
          seats: new Seats(1),
          [Symbol.asyncDispose]: dispose,
        };
      },
    };
  }

  /** A template that is missing or suspect is checked, and made again if need be. */
  async #restore({ source }: Pool, secrets: Secrets, placement: JobPlacement): Promise<Clone> {
    try {
      return await source.restore(secrets, placement);
    } catch (error) {
      if (!(error instanceof SuspectTemplate)) throw error;
    }
    const template = await this.#options.preparer.ensureTemplate(source, secrets);
    return template.clone(secrets, placement);
  }
}

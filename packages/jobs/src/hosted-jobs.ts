import { type AllowRule, FwError, inParallel, type JobPlan } from "@fireworks/core";
import type { Network, NetworkAttachment } from "@fireworks/network";
import { memberAddress, ranksByHost } from "./addresses.ts";
import { JobNetwork } from "./job-network.ts";

/** What an invoker provides for one job. */
export interface JobResources<Member> {
  network: Pick<Network, "takeSlot">;
  allow: AllowRule[];
  /** Past this, the job ends even if no controller says so. */
  leaseMs: number;
  parallelStarts: number;
  /** Sets memory aside for so many members, or throws. */
  reserve(members: number): Disposable;
  /** `metadata` goes into the member's MMDS. */
  start(attachment: NetworkAttachment, metadata: object): Promise<Member>;
}

interface Job<Member> {
  /** By rank, those that have not been given their call yet. */
  members: Map<number, Member>;
  ending: AbortController;
  ended: Promise<void>;
}

/** The parts of jobs that one invoker holds. Members live until their job ends, so that peers can finish with them. */
export class HostedJobs<Member extends AsyncDisposable> implements AsyncDisposable {
  readonly #jobs = new Map<string, Job<Member>>();
  readonly #onFault: (error: unknown) => void;

  constructor(onFault: (error: unknown) => void) {
    this.#onFault = onFault;
  }

  /** Resolves when all its members here are ready for their calls. If it rejects, nothing of the job is left. */
  admit(plan: JobPlan, invokerId: string, getResources: () => Promise<JobResources<Member>>): Promise<void> {
    const members = new Map<number, Member>();
    const ending = new AbortController();
    const ready = Promise.withResolvers<void>();
    const hostIndex = plan.hosts.findIndex((host) => host.invokerId === invokerId);
    const runUntilEnded = async (): Promise<void> => {
      await using stack = new AsyncDisposableStack();
      const resources = await getResources();
      stack.use(setTimeout(() => ending.abort(), resources.leaseMs));
      await startMembers(stack, plan, hostIndex, resources, { members, ending });
      ready.resolve();
      if (!ending.signal.aborted) await new Promise((end) => ending.signal.addEventListener("abort", end));
      members.clear();
    };
    const ended = runUntilEnded()
      .catch((error) => {
        ready.reject(error);
        if (FwError.from(error).blame === "platform") this.#onFault(error);
      })
      .finally(() => this.#jobs.delete(plan.id));
    this.#jobs.set(plan.id, { members, ending, ended });
    return ready.promise;
  }

  /** Each member takes one call. */
  take(jobId: string, rank: number): Member {
    const members = this.#jobs.get(jobId)?.members;
    const member = members?.get(rank);
    if (!member) throw jobEnded();
    members?.delete(rank);
    return member;
  }

  async end(jobId: string): Promise<void> {
    const job = this.#jobs.get(jobId);
    job?.ending.abort();
    await job?.ended;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#jobs.keys()].map((jobId) => this.end(jobId)));
  }
}

export const jobEnded = (): FwError => new FwError("JOB_ENDED", "The job ended before this member had finished.");

async function startMembers<Member extends AsyncDisposable>(
  stack: AsyncDisposableStack,
  plan: JobPlan,
  hostIndex: number,
  resources: JobResources<Member>,
  { members, ending }: Omit<Job<Member>, "ended">,
): Promise<void> {
  const peers = ranksByHost(plan).flat().map(memberAddress);
  stack.use(resources.reserve(plan.hosts[hostIndex]?.members ?? 0));
  const network = stack.use(await JobNetwork.build(resources.network, plan, hostIndex));
  await network.allow(resources.allow);
  const started: Member[] = [];
  stack.defer(async () => {
    await Promise.all(started.map((member) => member[Symbol.asyncDispose]()));
  });
  const attachments = [...network.attachments];
  await inParallel(attachments.length, resources.parallelStarts, async (index) => {
    if (ending.signal.aborted) throw jobEnded();
    const [rank, attachment] = attachments[index] as [number, NetworkAttachment];
    const member = await resources.start(attachment, { job: { id: plan.id, rank, size: peers.length, peers } });
    started.push(member);
    members.set(rank, member);
  });
}

import { z } from "zod";

/** One invoker's share of a job: so many members, whose ranks follow those of the host before. */
export const JobHost = z.object({ invokerId: z.string(), address: z.ipv4().optional(), members: z.int() });
export type JobHost = z.infer<typeof JobHost>;

export const JobPlan = z.object({
  id: z.string(),
  versionId: z.uuid(),
  /** The VXLAN id, which keeps jobs apart between hosts. */
  network: z.int(),
  hosts: z.array(JobHost),
});
export type JobPlan = z.infer<typeof JobPlan>;

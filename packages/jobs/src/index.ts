export { HostedJobs, type JobResources, jobEnded } from "./hosted-jobs.ts";
export { JobNetwork } from "./job-network.ts";
export { planJob } from "./plan.ts";

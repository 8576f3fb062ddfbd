/** Every job has these addresses to itself. They are of the reserved class E, so they hide nothing real. */
import type { JobPlan } from "@fireworks/core";

export const MEMBER_RANGE = "240.0.0.0/16";

const lastTwoOctets = (index: number): number[] => [(index + 1) >> 8, (index + 1) % 256];

export const memberAddress = (rank: number): string => [240, 0, ...lastTwoOctets(rank)].join(".");

/** The next hop towards the members of the host that has this index in the plan. */
export function hostEndpoint(hostIndex: number): { gateway: string; mac: string } {
  const octets = [240, 1, ...lastTwoOctets(hostIndex)];
  return {
    gateway: octets.join("."),
    mac: [6, 0, ...octets].map((octet) => octet.toString(16).padStart(2, "0")).join(":"),
  };
}

/** The ranks on each of the plan's hosts. */
export function ranksByHost({ hosts }: Pick<JobPlan, "hosts">): number[][] {
  let next = 0;
  return hosts.map(({ members }) => Array.from({ length: members }, () => next++));
}

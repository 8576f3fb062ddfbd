import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { inParallel } from "@fireworks/core";
import { JobNetwork } from "@fireworks/jobs";
import { BareHost } from "../contenders/bare-host.ts";
import { median, spread, timed } from "../measure.ts";
import { atLeast, type Row, type Target } from "../report/section.ts";
import type { Suite } from "./suite.ts";

const ENDPOINTS = [100, 1000];
/** The kernel removes namespaces and links in the background, under a lock that making them needs too. */
const TEAR_DOWN_MS_EACH = 20;

/** Particle's experiment: one network for a whole job, against a network namespace for each member. */
export const jobNetwork: Suite = async (stack, { settings, rounds, say }) => {
  const { network } = (await BareHost.open(stack, settings, say)).host.guests;
  const unpooled = { takeSlot: () => network.buildSlot() };
  const rows: Row[] = [];
  const targets: Target[] = [];
  for (const endpoints of ENDPOINTS) {
    const ways = {
      "a namespace each": (held: AsyncDisposableStack) =>
        inParallel(endpoints, availableParallelism(), async () => held.use(await unpooled.takeSlot())),
      "one job": async (held: AsyncDisposableStack) => {
        held.use(await JobNetwork.build(unpooled, { network: 1, hosts: [{ invokerId: "", members: endpoints }] }, 0));
      },
    };
    const times = { "a namespace each": [] as number[], "one job": [] as number[] };
    for (let round = 0; round < rounds; round++) {
      for (const way of ["one job", "a namespace each"] as const) {
        await using held = new AsyncDisposableStack();
        times[way].push((await timed(() => ways[way](held))).ms);
        await held.disposeAsync();
        await sleep(endpoints * TEAR_DOWN_MS_EACH);
      }
    }
    rows.push(
      ...Object.entries(times).map(([variant, values]) => ({
        endpoints: `${endpoints} endpoints`,
        variant,
        ...spread(values),
      })),
    );
    targets.push(
      atLeast(
        `${endpoints} endpoints: a namespace each / one job`,
        median(times["a namespace each"]) / median(times["one job"]),
        10,
      ),
    );
  }
  return [
    {
      id: "particle",
      title: "Setting up a network, in ms",
      method:
        "Until every endpoint has its tap, address, routes and rules, on one host, with no VM. The namespaces are those of ordinary calls, built on all cores at once.",
      rows,
      chart: { kind: "bars", label: "variant", values: ["median"], unit: "ms", facet: "endpoints" },
      targets,
    },
  ];
};

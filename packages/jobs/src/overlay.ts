import { GUEST_NETWORK, type JobPlan, VXLAN_PORT } from "@fireworks/core";
import { ip, type NetNamespace } from "@fireworks/network";
import { hostEndpoint, memberAddress, ranksByHost } from "./addresses.ts";

export const OVERLAY = "overlay";

/**
 * Routes the other hosts' members through a VXLAN link. It is made from the host's namespace, where its socket stays.
 * The plan names every endpoint, so nothing is learnt or flooded.
 */
export async function joinHosts(
  namespace: NetNamespace,
  plan: Pick<JobPlan, "hosts" | "network">,
  hostIndex: number,
): Promise<AsyncDisposable> {
  await using stack = new AsyncDisposableStack();
  const tunnel = `type vxlan id ${plan.network} local ${plan.hosts[hostIndex]?.address} dstport ${VXLAN_PORT} nolearning`;
  await ip([`link add ${OVERLAY} netns ${namespace.path} address ${hostEndpoint(hostIndex).mac} ${tunnel}`]);
  // The namespace's end would remove it too, but later, and until then its id is taken.
  stack.defer(async () => {
    await namespace.ip([`link delete ${OVERLAY}`]);
  });

  const others = ranksByHost(plan).flatMap((ranks, other) =>
    other === hostIndex ? [] : { ranks, address: plan.hosts[other]?.address, ...hostEndpoint(other) },
  );
  await namespace.ip([
    `link set ${OVERLAY} mtu ${GUEST_NETWORK.mtu} up`,
    ...others.flatMap(({ ranks, gateway, mac }) => [
      `neighbour add ${gateway} lladdr ${mac} dev ${OVERLAY} nud permanent`,
      ...ranks.map((rank) => `route add ${memberAddress(rank)} via ${gateway} dev ${OVERLAY} onlink`),
    ]),
  ]);
  await namespace.bridge(
    others.map(({ mac, address }) => `fdb add ${mac} dev ${OVERLAY} dst ${address} self permanent`),
  );
  return stack.move();
}

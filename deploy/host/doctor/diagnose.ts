import { FwError, type Settings } from "@fireworks/core";
import { type Finding, warn } from "./check.ts";
import { checkCgroups, checkDisk, checkKvm, checkPackages, checkRoot, checkVmm } from "./host-checks.ts";
import { checkRestores, checkSwap, kernelFacts } from "./kernel-checks.ts";
import { checkFirewall, checkForwarding, checkNftables, checkTun } from "./network-checks.ts";

const CHECKS: Record<string, (settings: Settings) => Finding | Promise<Finding>> = {
  root: checkRoot,
  packages: checkPackages,
  KVM: checkKvm,
  VMM: checkVmm,
  cgroups: checkCgroups,
  restores: (settings) => checkRestores(kernelFacts(settings)),
  swap: (settings) => checkSwap(kernelFacts(settings)),
  tun: checkTun,
  nftables: checkNftables,
  disk: checkDisk,
  forwarding: checkForwarding,
  firewall: checkFirewall,
};

/** Installs nothing and changes nothing. */
export function diagnose(settings: Settings): Promise<(Finding & { name: string })[]> {
  return Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      try {
        return { name, ...(await check(settings)) };
      } catch (error) {
        const cause = FwError.from(error).message.replaceAll("\n", " ");
        return { name, ...warn(`not checked: ${cause}`, "Run `fw doctor` as root.") };
      }
    }),
  );
}

import { INIT_SETTINGS } from "./init-settings.ts";
import type { Launch } from "./launch.ts";

/** A kernel that clears freed pages also writes all of its memory as it boots, so larger guests do without. */
const MOST_CLEARED_MB = 2048;

/** For a microVM's Linux. */
export const KERNEL_ARGUMENTS = [
  "console=ttyS0",
  "quiet",
  "panic=-1",
  "pci=off",
  "i8042.noaux i8042.nomux i8042.dumbkbd",
  // A huge page is copied whole on a clone's first write to it, or is zeroed whole into the snapshot.
  "transparent_hugepage=never",
  // None of these has a policy or a reader in a guest, yet each adds code to every socket, file or task switch.
  "lsm=landlock audit=0 psi=0 cgroup_disable=memory,cpu,cpuacct,blkio noautogroup",
  // Each would wake an idle guest about once a second.
  "nowatchdog sysctl.vm.compaction_proactiveness=0 sysctl.vm.stat_interval=600",
  // A clone's clock leaps over the time spent as a snapshot. The kernel would take work that was under way for stuck,
  // and report it at length on the slow console. `nowatchdog` has already turned off the check for lockups.
  "rcupdate.rcu_cpu_stall_suppress=1 sysctl.kernel.hung_task_timeout_secs=0",
  ...INIT_SETTINGS,
];

/**
 * For a guest on KVM. A restore advances kvm-clock, but not the time-stamp counter, which Linux would rather use. Nor
 * may Linux check one against the other, since it would find the counter broken.
 */
export const KVM_CLOCK_ARGUMENTS = ["clocksource=kvm-clock", "tsc=nowatchdog"];

/** Pages that are cleared when freed, and not when allocated, become holes in a snapshot. */
export function kernelArguments({ willSnapshot, size }: Launch): string[] {
  const clearsFreedPages = willSnapshot && size.memoryMb <= MOST_CLEARED_MB;
  return [...KERNEL_ARGUMENTS, ...(clearsFreedPages ? ["init_on_free=1", "init_on_alloc=0"] : [])];
}

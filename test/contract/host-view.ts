/** What the host's kernel says of a machine's processes. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cgroupVersion } from "@fireworks/sandbox";

export const statusOf = (pid, field) =>
  new RegExp(`^${field}:\\s*(\\S*)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

export function limitsOf(pid) {
  const groups = readFileSync(`/proc/${pid}/cgroup`, "utf8");
  const read = (controller, file) => {
    const [, group] = new RegExp(`^\\d+:${controller && `(?:\\w+,)*${controller}(?:,\\w+)*`}:(.*)$`, "m").exec(groups);
    return Number.parseInt(readFileSync(join("/sys/fs/cgroup", controller, group, file), "utf8"), 10);
  };
  return cgroupVersion() === 2
    ? { memory: read("", "memory.max"), cpuQuota: read("", "cpu.max") }
    : { memory: read("memory", "memory.limit_in_bytes"), cpuQuota: read("cpu", "cpu.cfs_quota_us") };
}

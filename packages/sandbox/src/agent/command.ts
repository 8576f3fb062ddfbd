/** How an agent is started. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { HostAssets, Runtime } from "@fireworks/core";

/** A runtime's agent runs a function, and the builder builds one. */
export type AgentKind = Runtime | "builder";

export const AGENT_START_MS = 120_000;
export const GUEST_PATHS = { nodePrefix: "/opt/node", pythonPrefix: "/opt/python", agents: "/opt/fw" };

export function guestVariables(paths: typeof GUEST_PATHS): Record<string, string> {
  return {
    PATH: `${paths.nodePrefix}/bin:${paths.pythonPrefix}/bin:/usr/bin:/bin`,
    HOME: "/tmp",
    LANG: "C.UTF-8",
    TZ: "UTC",
    // conda's builds look for these where they were installed, which is a path of the host.
    SSL_CERT_FILE: `${paths.pythonPrefix}/ssl/cacert.pem`,
    PYTHONTZPATH: `${paths.pythonPrefix}/share/zoneinfo`,
  };
}

/** `paths` are the places of the host's `assets` as the agent sees them. */
export function agentCommand(
  kind: AgentKind,
  assets: HostAssets,
  paths: typeof GUEST_PATHS,
): { env: Record<string, string>; argv: string[] } {
  const env = guestVariables(paths);
  const node = `${paths.nodePrefix}/bin/node`;
  if (kind === "builder") {
    // By default V8 would stop at a quarter of the machine's memory, and a large source file takes more to parse.
    return { env, argv: [node, "--max-old-space-size-percentage=80", `${paths.agents}/builder/builder.mjs`] };
  }
  if (kind === "python") {
    const python = { PYTHONPATH: `${paths.agents}/python`, PYTHONDONTWRITEBYTECODE: "1" };
    return { env: { ...env, ...python }, argv: [`${paths.pythonPrefix}/bin/python3`, "-P", "-m", "fireworks_agent"] };
  }
  const flags: string[] = JSON.parse(readFileSync(join(assets.agents, "node/flags.json"), "utf8"));
  return { env, argv: [node, ...flags, `${paths.agents}/node/agent.cjs`] };
}
